package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;

/**
 * A job's place in the queue: by tier, then by priority, and then first come, first served.
 *
 * @param seniority its id or, if it was requeued, the one that it first had
 */
record Place(int tier, long priority, long seniority, long id) implements Comparable<Place> {
  /** Ahead of every job. */
  static final Place FRONT = new Place(Integer.MAX_VALUE, 0, 0, 0);

  Place(Job job, Config config) {
    this(config.tierOf(job), job.priority().orElseThrow(), job.firstId().value(), job.id().value());
  }

  JobId job() {
    return new JobId(id);
  }

  boolean isBehind(Place other) {
    return compareTo(other) > 0;
  }

  @Override
  public int compareTo(Place other) {
    if (tier != other.tier) {
      return Integer.compare(other.tier, tier);
    }
    return priority != other.priority
        ? Long.compare(other.priority, priority)
        : Long.compareUnsigned(seniority, other.seniority);
  }
}
