package dev.daybook.replay.report;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Keeps each job as it last was, purged or not, and the events that the timeline marks. */
final class JobCollector implements Observer {
  /**
   * An event on the timeline. Only a restart has a length, from when the backend was last alive.
   */
  private record Mark(Timestamp from, Timestamp time, String kind, String text, String job) {}

  private final Timestamp since;
  private final Map<JobId, Job> jobs = new HashMap<>();
  private final List<Mark> marks = new ArrayList<>();
  private final Map<Timestamp, Duration> clockSteps = new TreeMap<>();
  private State state = new State();
  private Duration clockOffset = Duration.ZERO;
  private @Nullable Timestamp beginning;

  JobCollector(Timestamp since) {
    this.since = since;
  }

  @Override
  public void begin(State start) {
    state = start;
    start.jobs().forEach(job -> jobs.put(job.id(), job));
    onRecord();
  }

  @Override
  public void beforeRecord(Timestamp time) {
    if (beginning == null && !time.isBefore(since)) {
      beginning = isEmpty() ? time : Timestamp.max(since, state.time());
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.INVALIDATE) {
      jobs.remove(after.id());
    } else if (event.type() != JobEventType.PURGE) {
      jobs.put(after.id(), after);
    }
    if (event instanceof JobEvent.Preempt preempt) {
      String by = preempt.by() == null ? "user " + preempt.userid() : preempt.by().f58Plain();
      String text = "%s (%s) by %s".formatted(after.name(), preempt.mode().label(), by);
      marks.add(new Mark(state.time(), state.time(), "preempt", text, after.id().f58Plain()));
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    switch (event.type()) {
      case RESTART -> {
        Timestamp down = ((ClusterEvent.Restart) event).downSince();
        // The first start of all follows no outage.
        if (down.isAfter(Timestamp.EPOCH) && !state.resources().nodes().isEmpty()) {
          marks.add(new Mark(down, state.time(), "restart", "the backend started again", ""));
        }
      }
      case SHUTDOWN -> mark(event, "the backend was stopped", "");
      case UP, DOWN, DRAIN, UNDRAIN, SHRINK, GROW -> {
        var change = (ClusterEvent.NodeChange) event;
        mark(event, change.nodelist(), change.reason());
      }
      case QUEUE_START, QUEUE_STOP, QUEUE_ENABLE, QUEUE_DISABLE -> {
        var change = (ClusterEvent.QueueChange) event;
        mark(event, change.queue().isEmpty() ? "the queue" : change.queue(), change.reason());
      }
      case RESERVATION_ADD -> {
        var window = (ClusterEvent.Reservation) event;
        mark(event, window.name() + " on " + window.nodelist(), window.reason());
      }
      case RESERVATION_DELETE -> {
        var delete = (ClusterEvent.ReservationDelete) event;
        mark(event, delete.name(), delete.reason());
      }
      case PROPERTY_ADD, PROPERTY_REMOVE -> {
        var change = (ClusterEvent.PropertyChange) event;
        mark(event, change.nodelist(), change.property());
      }
      case HOUSEKEEPING_FINISH -> {
        var change = (ClusterEvent.HousekeepingChange) event;
        if (!change.problem().isEmpty()) {
          mark(event, change.nodelist(), change.problem());
        }
      }
      case CONFIGURE,
          CLOCK_STEP,
          RESOURCE_DEFINE,
          RESOURCE_UPDATE,
          HOUSEKEEPING_START,
          HOUSEKEEPING_RELEASE -> {}
    }
  }

  @Override
  public void onRecord() {
    if (!state.clockOffset().equals(clockOffset)) {
      clockOffset = state.clockOffset();
      clockSteps.put(state.time(), clockOffset);
    }
  }

  boolean hasBegun() {
    return beginning != null;
  }

  /**
   * The period that was read. It ends at the time given or, if that is NEVER, with the last record.
   */
  Period period(Timestamp until) {
    Timestamp from = requireNonNullElse(beginning, Timestamp.max(state.time(), since));
    Timestamp to = until.equals(Timestamp.NEVER) || isEmpty() ? state.time() : until;
    return new Period(from, Timestamp.max(from, Timestamp.max(to, state.time())));
  }

  Map<JobId, Job> jobs() {
    return jobs;
  }

  /** The jobs that were active at some time in the period, in the order of their submission. */
  List<Job> jobsIn(Period period) {
    return jobs.values().stream()
        .filter(
            job ->
                !requireNonNullElse(job.entered(JobState.INACTIVE), Timestamp.NEVER)
                    .isBefore(period.from()))
        .sorted(Comparator.comparing(Job::submitted).thenComparing(Job::id))
        .toList();
  }

  ArrayNode marks(Period period) {
    ArrayNode json = Json.array();
    for (Mark mark : marks) {
      if (!mark.time.isBefore(period.from())) {
        json.addObject()
            .put("from", period.offsetOf(mark.from))
            .put("time", period.offsetOf(mark.time))
            .put("kind", mark.kind)
            .put("text", mark.text)
            .put("job", mark.job);
      }
    }
    return json;
  }

  /** From each time on, how far the wall clock was ahead of the journal's. */
  ArrayNode clockSteps(Period period) {
    ArrayNode json = Json.array();
    clockSteps.forEach(
        (time, offset) -> json.addArray().add(period.offsetOf(time)).add(Fsd.seconds(offset)));
    return json;
  }

  private boolean isEmpty() {
    return state.time().equals(Timestamp.EPOCH);
  }

  private void mark(ClusterEvent event, String subject, String reason) {
    String text = reason.isEmpty() ? subject : subject + ": " + reason;
    marks.add(new Mark(state.time(), state.time(), event.eventName(), text, ""));
  }
}
