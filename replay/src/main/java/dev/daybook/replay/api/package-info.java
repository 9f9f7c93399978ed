/** The Java API for consumers of the journal. No other package here is for other programs. */
package dev.daybook.replay.api;
