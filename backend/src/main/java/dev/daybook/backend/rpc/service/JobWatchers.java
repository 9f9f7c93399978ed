package dev.daybook.backend.rpc.service;

import dev.daybook.scheduler.core.EventSource;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Tells those who watch a job of each new value of it, once that is durable. Engine thread only.
 */
public final class JobWatchers {
  private final Map<JobId, Set<Consumer<Job>>> watchers = new HashMap<>();
  private boolean following;

  /** The watcher first hears of the job as it is now. */
  public Job add(EventSource events, Job job, Consumer<Job> watcher) {
    if (!following) {
      following = true;
      events.addFollower(
          new Follower() {
            @Override
            public void onJob(Job before, Job after, JobEvent event) {
              if (!watchers.isEmpty()) {
                watchers
                    .getOrDefault(after.id(), Set.of())
                    .forEach(each -> events.afterCommit(() -> each.accept(after)));
              }
            }
          });
    }
    watchers.computeIfAbsent(job.id(), unused -> new HashSet<>()).add(watcher);
    events.afterCommit(() -> watcher.accept(job));
    return job;
  }

  public JobId remove(JobId id, Consumer<Job> watcher) {
    watchers.computeIfPresent(
        id, (unused, all) -> all.remove(watcher) && all.isEmpty() ? null : all);
    return id;
  }
}
