package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;

/**
 * A job's place in the queue: by tier, then by priority, and then first come, first served.
 *
 * @param seniority its id or, if it was requeued, the one that it first had
 */
record QueuePosition(int tier, long priority, long seniority, long id)
    implements Comparable<QueuePosition> {
  /** Ahead of every job. */
  static final QueuePosition FRONT = new QueuePosition(Integer.MAX_VALUE, 0, 0, 0);

  QueuePosition(Job job, Config config) {
    this(config.tierOf(job), job.priority().orElseThrow(), job.firstId().value(), job.id().value());
  }

  JobId job() {
    return new JobId(id);
  }

  boolean isBehind(QueuePosition other) {
    return compareTo(other) > 0;
  }

  @Override
  public int compareTo(QueuePosition other) {
    if (tier != other.tier) {
      return Integer.compare(other.tier, tier);
    }
    return priority != other.priority
        ? Long.compare(other.priority, priority)
        : Long.compareUnsigned(seniority, other.seniority);
  }
}
