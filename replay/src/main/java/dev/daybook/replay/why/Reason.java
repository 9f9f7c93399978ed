package dev.daybook.replay.why;

import dev.daybook.statemachine.format.JobId;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cause and its culprits.
 *
 * @param jobs a few that are to blame, beginning with those that were to the last
 * @param nodes a hostlist of those to blame, or empty
 */
public record Reason(Cause cause, String detail, List<JobId> jobs, String nodes) {
  static final int MAX_CULPRITS = 8;

  Reason(Cause cause, String detail) {
    this(cause, detail, List.of(), "");
  }

  /**
   * Whether an interval with this reason simply goes on. Who holds busy nodes changes all the time.
   */
  boolean continuesAs(Reason next) {
    boolean culpritsComeAndGo =
        cause == Cause.RESOURCES_BUSY
            || cause == Cause.HOUSEKEEPING
            || cause == Cause.BEHIND_HIGHER_PRIORITY;
    return cause == next.cause
        && detail.equals(next.detail)
        && (culpritsComeAndGo || jobs.equals(next.jobs));
  }

  Reason joinedWith(Reason next) {
    return next.jobs.equals(jobs)
        ? this
        : new Reason(
            cause,
            detail,
            Stream.concat(next.jobs.stream(), jobs.stream())
                .distinct()
                .limit(MAX_CULPRITS)
                .toList(),
            nodes);
  }

  /** The detail, with the jobs that are to blame. */
  public String describe() {
    String names = jobs.stream().map(JobId::f58Plain).collect(Collectors.joining(", "));
    return jobs.isEmpty() || cause == Cause.DEPENDENCY
        ? detail
        : detail + " " + names + (jobs.size() >= MAX_CULPRITS ? " and maybe others" : "");
  }

  Reason naming(Predicate<JobId> known) {
    List<JobId> named = jobs.stream().filter(known).toList();
    return new Reason(
        cause,
        named.isEmpty() && !jobs.isEmpty() ? detail + " other users' jobs" : detail,
        named,
        nodes);
  }
}
