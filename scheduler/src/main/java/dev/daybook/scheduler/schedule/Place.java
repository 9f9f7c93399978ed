package dev.daybook.scheduler.schedule;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;

/** A job's place in the queue: higher priority first, and then first come, first served. */
record Place(long priority, long id) implements Comparable<Place> {
  /** Ahead of every job. */
  static final Place FRONT = new Place(Long.MAX_VALUE, 0);

  Place(Job job) {
    this(job.priority().orElseThrow(), job.id().value());
  }

  JobId job() {
    return new JobId(id);
  }

  boolean isBehind(Place other) {
    return compareTo(other) > 0;
  }

  @Override
  public int compareTo(Place other) {
    return priority != other.priority
        ? Long.compare(other.priority, priority)
        : Long.compareUnsigned(id, other.id);
  }
}
