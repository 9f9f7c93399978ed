package dev.daybook.cli.batch;

import java.util.ArrayList;
import java.util.List;

/**
 * The resources as Slurm and PBS count them, where 0 is not given. Daybook counts them for each
 * task.
 */
final class JobShape {
  private static final long MEGABYTE = 1 << 20;

  int nodes;
  int tasks;
  int tasksPerNode;
  int coresPerTask;
  long memoryPerNode;
  long memoryPerCore;
  long memoryInAll;
  int gpusPerNode;
  int gpusPerTask;
  int gpusInAll;
  boolean exclusive;

  /** The tasks that the script expects to start. */
  long taskCount() {
    return tasks > 0 ? tasks : (long) Math.max(1, nodes) * Math.max(1, tasksPerNode);
  }

  List<String> options() {
    long taskCount = taskCount();
    long nodeCount =
        nodes > 0
            ? Math.min(nodes, taskCount)
            : tasksPerNode > 0 ? divideUp(taskCount, tasksPerNode) : 0;
    long gpus = gpusPerTask * taskCount + gpusPerNode * Math.max(1, nodeCount) + gpusInAll;
    // GPUs that tasks share, and whole nodes, can only be asked for by the node.
    boolean sharesGpus = gpus % taskCount != 0;
    if (nodeCount == 0 && (sharesGpus || exclusive || gpusPerNode > 0)) {
      nodeCount = 1;
    }
    long slots = sharesGpus ? nodeCount : taskCount;
    long cores = Math.max(1, coresPerTask) * divideUp(taskCount, slots);
    long memory =
        memoryPerCore > 0
            ? memoryPerCore * cores
            : divideUp(memoryPerNode * Math.max(1, nodeCount) + memoryInAll, slots);
    List<String> options =
        new ArrayList<>(List.of("--ntasks=" + slots, "--cores-per-task=" + cores));
    if (nodeCount > 0) {
      options.add("--nodes=" + nodeCount);
    }
    if (gpus > 0) {
      options.add("--gpus-per-task=" + divideUp(gpus, slots));
    }
    if (memory > 0) {
      options.add("--mem=" + divideUp(memory, MEGABYTE));
    }
    if (exclusive) {
      options.add("--exclusive");
    }
    return options;
  }

  private static long divideUp(long amount, long parts) {
    return (amount + parts - 1) / parts;
  }
}
