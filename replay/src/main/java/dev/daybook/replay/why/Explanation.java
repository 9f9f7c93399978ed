package dev.daybook.replay.why;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.event.EventJson;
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

/**
 * The whole answer for one job: its wait by cause, and its outlook if it still waits or the root
 * cause if it did not complete.
 */
public record Explanation(
    Job job, List<Interval> intervals, @Nullable Outlook outlook, @Nullable RootCause rootCause) {
  /** Takes in what was recorded just before a submission, and just after a failure. */
  private static final Duration MARGIN = Duration.ofHours(1);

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

    Timestamp end =
        job.state().isPending()
            ? Timestamp.NEVER
            : requireNonNull(
                job.entered(failed || !job.wasAllocated() ? JobState.CLEANUP : JobState.RUN));

    WaitTracker waits = new WaitTracker(job.id()::equals, Long.MAX_VALUE);
    NodeEvents nodes = new NodeEvents();
    history.read(
        Until.time(from.minus(MARGIN)),
        new Until(scene.seq(), end.plus(MARGIN)),
        Observer.both(waits, nodes));
    waits.beforeRecord(now);
    Outlook outlook =
        job.state().isPending()
            ? Outlook.of(scene.state(), job, waits.present(job, now), now)
            : null;
    return new Explanation(
        job,
        waits.of(job.id(), now),
        outlook,
        failed ? RootCause.of(chain, nodes.changes()) : null);
  }

  /** Only a job's wait, in a history that has been read up to a record. */
  public static List<Interval> waitOf(Job job, History history, long seq, Timestamp now)
      throws IOException {
    if (job.imported() != null) {
      return waitOfLogged(job, now);
    }
    Timestamp end = endOfWait(job, now);
    WaitTracker waits = new WaitTracker(job.id()::equals, Long.MAX_VALUE);
    history.read(
        Until.time(job.submitted().minus(MARGIN)), new Until(seq, end.plus(MARGIN)), waits);
    waits.beforeRecord(now);
    return waits.of(job.id(), now);
  }

  /** The wait of a job from another system's log, which needs no history. */
  public static List<Interval> waitOfLogged(Job job, Timestamp now) {
    return Diagnosis.ofLogged(job, endOfWait(job, now));
  }

  private static Timestamp endOfWait(Job job, Timestamp now) {
    return requireNonNullElse(
        job.entered(JobState.RUN), requireNonNullElse(job.entered(JobState.CLEANUP), now));
  }

  /**
   * This explanation with only some other jobs named, for a reader who may not know of the rest.
   */
  public Explanation naming(Predicate<JobId> known) {
    return new Explanation(
        job,
        intervals.stream()
            .map(each -> new Interval(each.from(), each.to(), each.reason().naming(known)))
            .toList(),
        outlook,
        rootCause);
  }

  public ObjectNode toJson() {
    ObjectNode json = Json.object().set("id", job.id().toJson());
    json.put("jobid", job.id().toString()).put("name", job.name()).put("state", job.state().name());
    if (job.imported() != null) {
      json.put("source_id", job.imported().sourceId())
          .set("unknown", EventJson.unknownOf(job.imported()));
    }
    if (job.result() != null) {
      json.put("result", job.result().name());
    }
    json.put(
        "waited",
        intervals.isEmpty()
            ? 0
            : Fsd.seconds(intervals.get(0).from().until(intervals.get(intervals.size() - 1).to())));
    json.putArray("intervals")
        .addAll(intervals.stream().map(interval -> interval.toJson(job.clockOffset())).toList());
    if (outlook != null) {
      if (!outlook.start().equals(Timestamp.NEVER)) {
        json.put("t_estimate", job.dated(outlook.start()).seconds());
      }
      outlook.advice().forEach(json.putArray("advice")::add);
    }
    return rootCause == null ? json : json.set("root_cause", rootCause.toJson());
  }
}
