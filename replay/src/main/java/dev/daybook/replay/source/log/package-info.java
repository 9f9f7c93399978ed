/** Turns the jobs of any other system's accounting log into events. */
@NullMarked
package dev.daybook.replay.source.log;

import org.jspecify.annotations.NullMarked;
