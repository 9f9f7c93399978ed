package dev.daybook.scheduler.depend;

import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets a singleton go when every other active job of its user and name is a singleton behind it.
 */
final class Singletons {
  private record Name(long userid, @Nullable String name) {
    Name(Job job) {
      this(job.userid(), job.submit().jobName());
    }
  }

  private final Jobs jobs;

  /** Names are counted only for those who have used a singleton, as most never do. */
  private final Set<Long> countedUsers = new HashSet<>();

  /** Counting looks at every job, so those who come together, as at a restart, share one look. */
  private final Set<Long> usersToCount = new HashSet<>();

  private final Map<Name, Integer> active = new HashMap<>();
  private final Map<Name, Set<OpenDependency>> waiting = new HashMap<>();

  Singletons(Jobs jobs) {
    this.jobs = jobs;
  }

  /** Counts an active job in (+1) or out (-1). */
  void count(Job job, int change) {
    if (job.submit().jobName() != null && countedUsers.contains(job.userid())) {
      active.merge(new Name(job), change, (count, more) -> count + more == 0 ? null : count + more);
    }
  }

  void add(Job job, OpenDependency wait) {
    if (!countedUsers.contains(job.userid())) {
      usersToCount.add(job.userid());
    }
    waiting.computeIfAbsent(new Name(job), unused -> new LinkedHashSet<>()).add(wait);
  }

  void remove(Job job, OpenDependency wait) {
    waiting.computeIfPresent(
        new Name(job), (unused, waits) -> waits.remove(wait) && waits.isEmpty() ? null : waits);
  }

  /** The singleton of this job's name whose turn it is, if any. */
  Optional<OpenDependency> next(Job job) {
    if (waiting.isEmpty()) {
      return Optional.empty();
    }
    if (!usersToCount.isEmpty()) {
      countNewUsers();
    }
    Name name = new Name(job);
    Set<OpenDependency> waits = waiting.get(name);
    return waits != null && waits.size() == active.getOrDefault(name, 0)
        ? Optional.of(waits.iterator().next())
        : Optional.empty();
  }

  private void countNewUsers() {
    countedUsers.addAll(usersToCount);
    for (Job job : jobs) {
      if (job.state().isActive() && usersToCount.contains(job.userid())) {
        count(job, +1);
      }
    }
    usersToCount.clear();
  }
}
