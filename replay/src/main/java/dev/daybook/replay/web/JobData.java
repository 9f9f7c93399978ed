package dev.daybook.replay.web;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.user.UserNames;
import dev.daybook.replay.why.Interval;
import dev.daybook.replay.why.RootCause;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.event.EventTimes;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.UnknownFact;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobSize;
import dev.daybook.statemachine.job.JobState;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What the page knows of a job. Ids are strings, since JavaScript's numbers have only 53 bits. */
record JobData(Period period, RootCauseIndex failures, Rows rows) {
  /** What the page needs to draw, count and find a job, in the order in which model.js reads it. */
  ArrayNode summary(Job job) throws IOException {
    RootCause cause = failures.of(job);
    JobEvent.Imported imported = job.imported();
    JobEvent.Raised exception = job.worstException();
    return Json.array()
        .add(job.id().f58Plain())
        .add(imported != null ? imported.sourceId() : job.id().decimal())
        .add(job.name())
        .add(UserNames.of(job))
        .add(requireNonNullElse(job.jobspec().bank(), ""))
        .add(job.queue())
        .add(job.result() == null ? "active" : job.result().name().toLowerCase(Locale.ROOT))
        .add(period.offsetOf(job.submitted()))
        .add(period.offsetOrNull(job.entered(JobState.RUN)))
        .add(period.offsetOrNull(job.entered(JobState.CLEANUP)))
        .add(period.offsetOrNull(job.entered(JobState.INACTIVE)))
        .add(JobSize.of(job).cores())
        .add(imported == null ? 1 : imported.computingShare())
        .add(rows.placement(job))
        .add(suspensions(job))
        .add(cause == null ? null : RootCauseIndex.heading(cause))
        .add(exception == null ? "" : exception.exceptionType());
  }

  /** A job's usage, its explanation and its eventlog. */
  ObjectNode details(Job job, List<Interval> waits) throws IOException {
    JobSize size = JobSize.of(job);
    ObjectNode json =
        Json.object()
            .put("nodes", job.wasAllocated() ? job.grantedResources().nodelist() : "")
            .put("gpus", size.gpus())
            .put("memory", size.memoryBytes())
            .put("knowsWait", !job.lacks(UnknownFact.WAIT));
    JobEvent.Measured used = job.usage();
    if (used != null) {
      json.put("cpuSeconds", Fsd.seconds(used.cpuTime())).put("peakMemory", used.maxRssBytes());
    }
    ArrayNode intervals = json.putArray("waits");
    for (Interval interval : waits) {
      intervals
          .addArray()
          .add(period.offsetOf(interval.from()))
          .add(period.offsetOf(interval.to()))
          .add(interval.reason().cause().label())
          .add(interval.reason().describe());
    }
    ArrayNode events = json.putArray("events");
    for (Job.Logged logged : job.eventlog()) {
      events
          .addArray()
          .add(period.offsetOf(logged.time()))
          .add(logged.event().eventName())
          .add(context(EventTimes.shifted(logged.event(), job.clockOffset())));
    }
    RootCause cause = failures.of(job);
    if (cause != null) {
      json.putObject("failure")
          .put("first", cause.first().id().f58Plain())
          .put("name", cause.first().name())
          .put("detail", cause.failure())
          .put("after", RootCause.failedDependency(job).map(JobId::f58Plain).orElse(null))
          .put(
              "nodeEventTime",
              period.offsetOrNull(cause.nodeEvent() == null ? null : cause.nodeEvent().time()));
    }
    return json;
  }

  /** The times at which it was suspended and resumed, by turns. */
  private ArrayNode suspensions(Job job) {
    ArrayNode times = Json.array();
    for (Job.Logged logged : job.wasInterrupted() ? job.eventlog() : List.<Job.Logged>of()) {
      JobEventType next = times.size() % 2 == 0 ? JobEventType.SUSPEND : JobEventType.RESUME;
      if (logged.event().type() == next) {
        times.add(period.offsetOf(logged.time()));
      }
    }
    return times;
  }

  /** An update, or an import's copy of one, may carry an environment or files at any depth. */
  private static String context(JobEvent event) {
    boolean isUpdate = event.eventName().startsWith(JobEventType.JOBSPEC_UPDATE.eventName());
    return EventJson.context(event).properties().stream()
        .map(
            field ->
                field.getKey()
                    + "="
                    + (isUpdate && mayBeSecret(field.getKey(), field.getValue())
                        ? "(left out)"
                        : Json.text(field.getValue())))
        .collect(Collectors.joining(" "));
  }

  private static boolean mayBeSecret(String key, JsonNode value) {
    return value.isContainerNode() || key.contains("environment") || key.contains("files");
  }
}
