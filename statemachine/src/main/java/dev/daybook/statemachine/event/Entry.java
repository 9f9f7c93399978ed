package dev.daybook.statemachine.event;

import dev.daybook.statemachine.format.JobId;

/** An event together with whom it happened to. */
public sealed interface Entry {
  Event event();

  record OfJob(JobId id, JobEvent event) implements Entry {}

  record OfCluster(ClusterEvent event) implements Entry {}
}
