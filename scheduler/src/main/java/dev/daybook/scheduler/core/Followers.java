package dev.daybook.scheduler.core;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.job.Job;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells each event to the engine's managers, and then to outside followers in the order in which
 * they were added.
 */
final class Followers {
  private final List<Follower> listeners = new ArrayList<>();
  private List<Manager> managers = List.of();
  private Follower[] all = {};
  private Follower[] ofEveryJob = {};

  void add(Follower listener) {
    listeners.add(listener);
    lineUp();
  }

  void replaceManagers(List<Manager> others) {
    managers = others;
    lineUp();
  }

  private void lineUp() {
    all = Stream.concat(managers.stream(), listeners.stream()).toArray(Follower[]::new);
    ofEveryJob = Arrays.stream(all).filter(Follower::followsEveryJob).toArray(Follower[]::new);
  }

  void tell(Job before, Job after, JobEvent event) {
    boolean placed = after.wasAllocated() || after.hold() != null || before.hold() != null;
    for (Follower follower : placed ? all : ofEveryJob) {
      follower.onJob(before, after, event);
    }
  }

  void tell(ClusterEvent event) {
    for (Follower follower : all) {
      follower.onCluster(event);
    }
  }
}
