package dev.daybook.replay.usage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.job.JobResult;
import org.jspecify.annotations.Nullable;

/** The figures of one row. */
final class UsageTotals {
  static final double HOUR = 3600;

  /** The part of one job that lies in one period. */
  static final class Part {
    double seconds;
    boolean hasStart;
    boolean hasEnd;
  }

  private long jobs;
  private long failed;
  private long timedOut;
  private long canceled;
  private double coreSeconds;
  private double gpuSeconds;
  private double nodeSeconds;
  private long waits;
  private double waitSeconds;
  private double cpuSeconds;
  private double coreSecondsWithCpu;
  private double filledCoreSeconds;
  private double coreSecondsWithMemory;

  /**
   * Adds a job's part, on some of its nodes. What it was measured to use is taken to be spread
   * evenly.
   */
  void add(Charge job, Part part, int nodes, double cores, double gpus) {
    jobs++;
    if (part.hasEnd) {
      failed += job.result() == JobResult.FAILED ? 1 : 0;
      timedOut += job.result() == JobResult.TIMEOUT ? 1 : 0;
      canceled += job.result() == JobResult.CANCELED ? 1 : 0;
    }
    if (part.hasStart && job.waited() != null) {
      waits++;
      waitSeconds += Fsd.seconds(job.waited());
    }
    double used = part.seconds * cores;
    coreSeconds += used;
    gpuSeconds += part.seconds * gpus;
    nodeSeconds += part.seconds * nodes;
    if (used > 0 && job.cpuSeconds() > 0) {
      cpuSeconds += job.cpuSeconds() * used / (job.seconds() * (double) job.size().cores());
      coreSecondsWithCpu += used;
    }
    if (job.memoryFilled() > 0) {
      filledCoreSeconds += job.memoryFilled() * used;
      coreSecondsWithMemory += used;
    }
  }

  double coreSeconds() {
    return coreSeconds;
  }

  ObjectNode describe(ObjectNode row) {
    return row.put("jobs", jobs)
        .put("failed", failed)
        .put("timeout", timedOut)
        .put("canceled", canceled)
        .put("core_hours", coreSeconds / HOUR)
        .put("gpu_hours", gpuSeconds / HOUR)
        .put("node_hours", nodeSeconds / HOUR)
        .put("mean_wait", ratio(waitSeconds, (double) waits))
        .put("cpu_efficiency", ratio(cpuSeconds, coreSecondsWithCpu))
        .put("memory_efficiency", ratio(filledCoreSeconds, coreSecondsWithMemory));
  }

  private static @Nullable Double ratio(double part, double whole) {
    return whole > 0 ? Double.valueOf(part / whole) : null;
  }
}
