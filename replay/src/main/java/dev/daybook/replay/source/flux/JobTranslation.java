package dev.daybook.replay.source.flux;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.FluxEvents;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEvent.Plain;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobMachine;
import dev.daybook.statemachine.job.JobState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Turns one job's log, of any age, into events that RFC 21 allows today. */
final class JobTranslation {
  /** A job's event, with the line that gave rise to it. */
  record Step(Timestamp time, JobId id, JobEvent event, EventlogLine line) {}

  private static final ResourceSet UNKNOWN_NODES = Inventory.EMPTY.toResourceSet();

  private final JobId id;
  private final ResourceSet resources;
  private final List<Step> steps = new ArrayList<>();
  private Job job;
  private Timestamp time;
  private EventlogLine line;

  private JobTranslation(JobId id, FluxJob source) {
    this.id = id;
    resources = Objects.requireNonNullElse(source.resources, UNKNOWN_NODES);
    line = source.log.get(0);
    time = line.time();
    if (!line.is("submit")) {
      throw new FormatException(
          "its first event is " + FormatException.quote(line.name()) + ", not submit");
    }
    JobEvent.Submit submit = FluxEvents.submit(line.context(), source.submission);
    job = JobMachine.create(id, time, submit);
    steps.add(new Step(time, id, submit, line));
    keepExtraKeys(line.context(), submit);
  }

  /** A damaged job has no steps, and is named in a warning. */
  static List<Step> of(JobId id, FluxJob source, Recording recording) {
    JobTranslation translation = null;
    try {
      translation = new JobTranslation(id, source);
      translation.translate(source.log);
      return translation.steps;
    } catch (FormatException | IllegalEventException e) {
      EventlogLine culprit = translation == null ? source.log.get(0) : translation.line;
      recording.leaveOut(
          id, culprit.place(), String.valueOf(e.getMessage()).replace("job " + id + ": ", ""));
      return List.of();
    }
  }

  private void translate(List<EventlogLine> log) {
    Fields submit = line.context();
    if (!has(log, "validate")
        && !has(log, "invalidate")
        && (!submit.has("version") || has(log, "depend"))) {
      post(Plain.VALIDATE);
    }
    boolean predatesPriority =
        (!submit.has("urgency") || has(log, "alloc"))
            && log.stream()
                .noneMatch(
                    each ->
                        each.is("priority")
                            && FluxEvents.typeOf(each.name(), each.context())
                                == JobEventType.PRIORITY);
    for (EventlogLine next : log.subList(1, log.size())) {
      line = next;
      time = Timestamp.max(time, next.time());
      if (next.is("annotations")) {
        estimate(next.context().node().at("/annotations/sched/t_estimate"));
        continue;
      }
      take(next.context());
      if (next.is("invalidate")) {
        return;
      }
      if (predatesPriority) {
        prioritize();
      }
    }
    if (job.state() == JobState.NEW) {
      throw new FormatException("its eventlog ends before validate");
    }
  }

  private void take(Fields context) {
    JobEvent event = FluxEvents.read(line.name(), context, job.jobspec(), resources);
    switch (event.type()) {
      case ALLOC -> {
        prioritize();
        post(event);
        keepExtraKeys(context, event);
      }
      // Nothing can follow these.
      case CLEAN, INVALIDATE -> {
        if (job.holdsResources() && job.state() == JobState.CLEANUP) {
          post(Plain.FREE);
        }
        keepExtraKeys(context, event);
        post(event);
      }
      default -> {
        post(event);
        keepExtraKeys(context, event);
      }
    }
  }

  /** Supplies the event that an older Flux did without, when urgency was the priority. */
  private void prioritize() {
    if (job.state() == JobState.PRIORITY) {
      post(new JobEvent.Priority(job.urgency()));
    }
  }

  /** A scheduler's notes are in no eventlog. Of them, a job has a place for the estimate alone. */
  private void estimate(JsonNode seconds) {
    Timestamp start =
        seconds.asDouble() > 0 ? Timestamp.ofSeconds(seconds.asDouble()) : Timestamp.NEVER;
    if (job.state() == JobState.SCHED && !start.equals(job.estimate())) {
      post(new JobEvent.Estimate(start));
    }
  }

  private void keepExtraKeys(Fields context, JobEvent event) {
    if (!context.node().isEmpty()) {
      ObjectNode extra = FluxEvents.extraKeys(context, event);
      if (!extra.isEmpty()) {
        post(new JobEvent.Other(event.eventName() + ".context", Json.text(extra)));
      }
    }
  }

  private void post(JobEvent event) {
    job = JobMachine.apply(job, time, event);
    steps.add(new Step(time, id, event, line));
  }

  private static boolean has(List<EventlogLine> log, String name) {
    return log.stream().anyMatch(line -> line.is(name));
  }
}
