package dev.daybook.replay.web;

import dev.daybook.replay.why.NodeEvents;
import dev.daybook.replay.why.RootCause;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the root cause of each job that did not complete, walking each dependency only once. */
final class RootCauseIndex {
  private final Function<JobId, @Nullable Job> jobs;
  private final List<NodeEvents.Change> changes;
  private final Map<JobId, RootCause> causes = new HashMap<>();

  RootCauseIndex(Function<JobId, @Nullable Job> jobs, List<NodeEvents.Change> changes) {
    this.jobs = jobs;
    this.changes = changes;
  }

  /** Null unless the job has ended badly. The chain in the answer is only the first failure. */
  @Nullable RootCause of(Job job) throws IOException {
    if (job.result() == null || job.result() == JobResult.COMPLETED) {
      return null;
    }
    if (!causes.containsKey(job.id())) {
      List<Job> unexplained =
          RootCause.chainFrom(
              job, id -> Optional.ofNullable(causes.containsKey(id) ? null : jobs.apply(id)));
      Job last = unexplained.get(unexplained.size() - 1);
      RootCause cause =
          RootCause.failedDependency(last)
              .map(causes::get)
              .orElseGet(() -> RootCause.of(List.of(last), changes));
      unexplained.forEach(link -> causes.put(link.id(), cause));
    }
    return causes.get(job.id());
  }

  /** The words under which failures are grouped. */
  static String heading(RootCause cause) {
    NodeEvents.Change change = cause.nodeEvent();
    if (change == null) {
      // A preemption's note names other jobs, so no two would be alike.
      JobEvent.Raised raised = cause.first().worstException();
      return raised != null && raised.isFatal() && raised.exceptionType().equals("preempt")
          ? "preempted"
          : cause.failure();
    }
    ClusterEvent.NodeChange event = change.event();
    return event.nodelist()
        + (event.type() == ClusterEventType.DOWN ? " went down" : " left the cluster")
        + (event.reason().isEmpty() ? "" : ": " + event.reason());
  }
}
