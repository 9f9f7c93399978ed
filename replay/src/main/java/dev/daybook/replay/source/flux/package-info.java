/** Turns what plain Flux records (dumps, journal streams and eventlogs) into a history. */
package dev.daybook.replay.source.flux;
