/** Writes a history for other programs: as SQLite, and as the lines of {@code sacct}. */
@NullMarked
package dev.daybook.replay.export;

import org.jspecify.annotations.NullMarked;
