/**
 * Accounting: what jobs used, and what became of the machine's time. Its times are the wall
 * clock's.
 */
@NullMarked
package dev.daybook.replay.usage;

import org.jspecify.annotations.NullMarked;
