/** Reads the Standard Workload Format of the Parallel Workloads Archive. */
@NullMarked
package dev.daybook.replay.source.swf;

import org.jspecify.annotations.NullMarked;
