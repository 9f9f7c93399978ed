package dev.daybook.scheduler.core;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.job.Job;

/** Is told of each event just after it was applied, on the engine's thread. It posts nothing. */
public interface Follower {
  /** False to be told only of jobs that have resources, or have some held for them. */
  default boolean followsEveryJob() {
    return true;
  }

  /** For {@code submit}, both jobs are the same. */
  default void onJob(Job before, Job after, JobEvent event) {}

  default void onCluster(ClusterEvent event) {}
}
