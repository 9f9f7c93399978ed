package dev.daybook.replay.why;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The whole answer for one job: its wait by cause and, if it did not complete, the root cause. */
public record Explanation(Job job, List<Interval> intervals, @Nullable RootCause rootCause) {
  /**
   * Explains a job as things stood at an instant.
   *
   * @param now up to when a job that is still pending has waited
   */
  public static Explanation of(History history, History.Scene scene, Job job, Timestamp now)
      throws IOException {
    boolean failed = job.result() != null && job.result() != JobResult.COMPLETED;
    List<Job> chain = failed ? RootCause.chainFrom(job, scene::find) : List.of(job);
    Timestamp from =
        chain.stream().map(Job::submitted).min(Comparator.naturalOrder()).orElseThrow();
    // History is kept by the wall clock. A margin covers any step that it has taken since.
    Duration margin = scene.state().clockOffset().abs().plusHours(1);
    Timestamp end =
        job.state().isPending()
            ? Timestamp.NEVER
            : requireNonNull(
                job.entered(failed || !job.wasAllocated() ? JobState.CLEANUP : JobState.RUN));

    Waits waits = new Waits(job.id()::equals, Long.MAX_VALUE);
    NodeEvents nodes = new NodeEvents();
    history.read(
        Until.time(from.minus(margin)),
        new Until(scene.seq(), end.plus(margin)),
        Observer.both(waits, nodes));
    waits.beforeRecord(now);
    return new Explanation(
        job, waits.of(job.id(), now), failed ? RootCause.of(chain, nodes.changes()) : null);
  }

  /** The same for a reader who may know of only some jobs. A job depends only on its user's. */
  public Explanation naming(Predicate<JobId> known) {
    return new Explanation(
        job,
        intervals.stream()
            .map(each -> new Interval(each.from(), each.to(), each.reason().naming(known)))
            .toList(),
        rootCause);
  }

  public ObjectNode toJson() {
    ObjectNode json = Json.object().set("id", job.id().toJson());
    json.put("jobid", job.id().toString()).put("name", job.name()).put("state", job.state().name());
    if (job.result() != null) {
      json.put("result", job.result().name());
    }
    json.put(
        "waited",
        intervals.isEmpty()
            ? 0
            : Fsd.seconds(intervals.get(0).from().until(intervals.get(intervals.size() - 1).to())));
    json.putArray("intervals").addAll(intervals.stream().map(Interval::toJson).toList());
    return rootCause == null ? json : json.set("root_cause", rootCause.toJson());
  }
}
