package dev.daybook.replay.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.user.UserNames;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.List;

/** Keeps the events that the timeline marks. */
final class TimelineMarks implements Observer {
  private record Mark(Timestamp time, String kind, String text, String job) {}

  private final List<Mark> marks = new ArrayList<>();
  private State state = new State();

  @Override
  public void begin(State start) {
    state = start;
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event instanceof JobEvent.Preempt preempt) {
      String by = preempt.by() == null ? UserNames.of(preempt.userid()) : preempt.by().f58Plain();
      String text = "%s (%s) by %s".formatted(after.name(), preempt.mode().label(), by);
      marks.add(new Mark(state.time(), "preempt", text, after.id().f58Plain()));
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    switch (event.type()) {
      case RESTART -> {
        if (!state.resources().nodes().isEmpty()) {
          mark(event, "the backend started again", "");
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

  ArrayNode toJson(Period period) {
    ArrayNode json = Json.array();
    for (Mark mark : marks) {
      if (!mark.time.isBefore(period.from())) {
        json.addObject()
            .put("time", period.offsetOf(mark.time))
            .put("kind", mark.kind)
            .put("text", mark.text)
            .put("job", mark.job);
      }
    }
    return json;
  }

  private void mark(ClusterEvent event, String subject, String reason) {
    String text = reason.isEmpty() ? subject : subject + ": " + reason;
    marks.add(new Mark(state.time(), event.eventName(), text, ""));
  }
}
