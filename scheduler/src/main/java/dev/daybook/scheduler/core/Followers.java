package dev.daybook.scheduler.core;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.job.Job;
import java.util.Arrays;

/** The managers that are told of events, in the order in which they were added. */
final class Followers {
  private Manager[] all = {};
  private Manager[] ofEveryJob = {};

  void add(Manager follower) {
    all = Arrays.copyOf(all, all.length + 1);
    all[all.length - 1] = follower;
    ofEveryJob = Arrays.stream(all).filter(Manager::followsEveryJob).toArray(Manager[]::new);
  }

  void tell(Job before, Job after, JobEvent event) {
    boolean placed = after.wasAllocated() || after.hold() != null || before.hold() != null;
    for (Manager follower : placed ? all : ofEveryJob) {
      follower.onJob(before, after, event);
    }
  }

  void tell(ClusterEvent event) {
    for (Manager follower : all) {
      follower.onCluster(event);
    }
  }
}
