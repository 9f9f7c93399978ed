package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;

/**
 * A queue's limits: RFC 33's on one job, and ours on all that one user runs in the queue.
 *
 * @param duration zero for none
 */
public record QueueLimits(Size least, Size most, Duration duration, long userJobs, long userNodes) {
  private static final long UNLIMITED = Integer.MAX_VALUE;

  static final QueueLimits NONE =
      new QueueLimits(
          new Size(0, 0, 0),
          new Size(UNLIMITED, UNLIMITED, UNLIMITED),
          Duration.ZERO,
          UNLIMITED,
          UNLIMITED);

  public record Size(long nodes, long cores, long gpus) {
    private Size overriddenBy(Fields size, long unlimited) {
      size.allowOnly("nnodes", "ncores", "ngpus");
      return new Size(
          count(size, "nnodes", nodes, unlimited),
          count(size, "ncores", cores, unlimited),
          count(size, "ngpus", gpus, unlimited));
    }
  }

  QueueLimits overriddenBy(Fields limits) {
    limits.allowOnly("job-size", "duration", "per-user");
    Fields size = limits.optionalObject("job-size");
    size.allowOnly("min", "max");
    Fields user = limits.optionalObject("per-user");
    user.allowOnly("running-jobs", "nnodes");
    return new QueueLimits(
        least.overriddenBy(size.optionalObject("min"), 0),
        most.overriddenBy(size.optionalObject("max"), UNLIMITED),
        limits.parse("duration", Fsd::parse, duration),
        count(user, "running-jobs", userJobs, UNLIMITED),
        count(user, "nnodes", userNodes, UNLIMITED));
  }

  public boolean limitsUsers() {
    return userJobs < UNLIMITED || userNodes < UNLIMITED;
  }

  /** As in Flux, -1 lifts a limit that the global policy sets. */
  private static long count(Fields table, String key, long inherited, long unlimited) {
    long value = table.integer(key, -1, UNLIMITED, inherited);
    return value < 0 ? unlimited : value;
  }
}
