package dev.daybook.replay.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.user.UserNames;
import dev.daybook.replay.why.Cause;
import dev.daybook.replay.why.Interval;
import dev.daybook.replay.why.RootCause;
import dev.daybook.replay.why.WaitTracker;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.event.EventTimes;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobSize;
import dev.daybook.statemachine.job.JobState;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What the page knows of a job. Ids are strings, since JavaScript's numbers have only 53 bits. */
record JobData(Period period, WaitTracker waits, RootCauseIndex failures, Rows rows) {
  /**
   * The fields that the page needs to draw, count and find a job, in the order in which model.js
   * reads them.
   */
  ArrayNode summary(Job job) throws IOException {
    RootCause cause = failures.of(job);
    Timestamp started = job.entered(JobState.RUN);
    return Json.array()
        .add(job.id().f58Plain())
        .add(job.imported() != null ? job.imported().sourceId() : job.id().decimal())
        .add(job.name())
        .add(UserNames.of(job))
        .add(job.queue())
        .add(job.result() == null ? "active" : job.result().name().toLowerCase(Locale.ROOT))
        .add(period.offsetOf(job.submitted()))
        .add(period.offsetOrNull(started != null ? started : job.entered(JobState.CLEANUP)))
        .add(period.offsetOrNull(job.entered(JobState.INACTIVE)))
        .add(job.wasAllocated() ? JobSize.of(job).cores() : 0)
        .add(rows.placement(job))
        .add(suspensions(job))
        .add(mainCauseOfWait(job))
        .add(cause == null ? null : RootCauseIndex.heading(cause));
  }

  /** A job's explanation and its eventlog. */
  ObjectNode details(Job job) throws IOException {
    ObjectNode json =
        Json.object().put("nodes", job.wasAllocated() ? job.grantedResources().nodelist() : "");
    ArrayNode intervals = json.putArray("waits");
    for (Interval interval : waits.of(job.id(), period.to())) {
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

  private String mainCauseOfWait(Job job) {
    Map<Cause, Duration> totals = new TreeMap<>();
    for (Interval interval : waits.of(job.id(), period.to())) {
      totals.merge(interval.reason().cause(), interval.from().until(interval.to()), Duration::plus);
    }
    return totals.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(longest -> longest.getKey().label())
        .orElse("");
  }

  /** The times at which it was suspended and resumed, by turns. */
  private ArrayNode suspensions(Job job) {
    ArrayNode times = Json.array();
    for (Job.Logged logged : job.eventlog()) {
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
