package dev.daybook.scheduler.rules;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts each array's running jobs, against the most that it allows at once. */
public final class ArrayThrottles {
  private record Array(long userid, @Nullable String id) {
    Array(Job job) {
      this(job.userid(), job.jobspec().arrayId());
    }
  }

  private record Running(int limit, Set<JobId> jobs) {}

  private final Map<Array, Running> running = new HashMap<>();

  ArrayThrottles() {}

  /** Takes a job that may have gained or lost its resources. */
  void count(Job job) {
    if (job.jobspec().arrayId() == null) {
      return;
    }
    if (RunningQuotas.charged(job) == null) {
      running.computeIfPresent(
          new Array(job),
          (array, now) -> now.jobs.remove(job.id()) && now.jobs.isEmpty() ? null : now);
    } else {
      running
          .computeIfAbsent(
              new Array(job), unused -> new Running(job.jobspec().arrayThrottle(), new TreeSet<>()))
          .jobs
          .add(job.id());
    }
  }

  boolean isFull(Job job) {
    Running now = running.isEmpty() ? null : running.get(new Array(job));
    return now != null && now.jobs.size() >= now.limit;
  }

  /** The running jobs of a job's array. */
  public Stream<JobId> countedAgainst(Job job) {
    return Stream.ofNullable(running.get(new Array(job))).flatMap(now -> now.jobs.stream());
  }
}
