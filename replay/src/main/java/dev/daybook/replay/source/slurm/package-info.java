/** Reads the output of Slurm's {@code sacct -P}. */
@NullMarked
package dev.daybook.replay.source.slurm;

import org.jspecify.annotations.NullMarked;
