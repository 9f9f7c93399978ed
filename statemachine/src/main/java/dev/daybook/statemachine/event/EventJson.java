package dev.daybook.statemachine.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import java.util.stream.Stream;

/** Writes events as RFC 18 eventlog entries, with the keys that Flux writes. */
public final class EventJson {
  private static final int EVENTLOG_VERSION = 1;

  private EventJson() {}

  public static ObjectNode of(Timestamp time, JobEvent event) {
    return entry(time, event, context(event));
  }

  public static ObjectNode of(Timestamp time, ClusterEvent event) {
    return entry(time, event, context(event));
  }

  private static ObjectNode entry(Timestamp time, Event event, JsonNode context) {
    ObjectNode entry =
        Json.object().put("timestamp", time.seconds()).put("name", event.eventName());
    return context.isEmpty() ? entry : entry.set("context", context);
  }

  public static JsonNode context(JobEvent event) {
    ObjectNode json = Json.object();
    return switch (event.type()) {
      case VALIDATE,
          INVALIDATE,
          DEPEND,
          FLUX_RESTART,
          START,
          FREE,
          CLEAN,
          PURGE,
          DISPLACE,
          RESUME_REQUEST,
          RESUME ->
          json;
      case SUBMIT -> {
        var submit = (JobEvent.Submit) event;
        yield json.put("userid", Math.min(submit.userid(), JobEvent.Submit.UNKNOWN_USER))
            .put("urgency", submit.urgency())
            .put("flags", submit.flags())
            .put("version", EVENTLOG_VERSION);
      }
      case DEPENDENCY_ADD ->
          json.put("description", ((JobEvent.DependencyAdd) event).description());
      case DEPENDENCY_REMOVE ->
          json.put("description", ((JobEvent.DependencyRemove) event).description());
      case PRIORITY -> json.put("priority", ((JobEvent.Priority) event).priority());
      case URGENCY -> {
        var change = (JobEvent.Urgency) event;
        yield json.put("userid", change.userid()).put("urgency", change.urgency());
      }
      case JOBSPEC_UPDATE -> Json.parse(((JobEvent.JobspecUpdate) event).changesJson());
      case ALLOC -> {
        String summary = ((JobEvent.Alloc) event).resources().summary();
        json.putObject("annotations").putObject("sched").put("resource_summary", summary);
        yield json;
      }
      case RESOURCE_UPDATE -> putExpiration(json, ((JobEvent.ResourceUpdate) event).expiration());
      case ESTIMATE -> {
        Timestamp start = ((JobEvent.Estimate) event).start();
        json.putObject("annotations")
            .putObject("sched")
            .put(
                "t_estimate",
                start.equals(Timestamp.NEVER) ? null : Double.valueOf(start.seconds()));
        yield json;
      }
      case DISPATCH -> {
        var hold = (JobEvent.Dispatch) event;
        ArrayNode victims =
            json.put("resource_summary", hold.resources().summary()).putArray("victims");
        hold.victims().forEach(victim -> victims.add(victim.toJson()));
        yield json;
      }
      case DISPATCH_REJECT -> {
        var reject = (JobEvent.DispatchReject) event;
        yield json.put("reason", reject.reason())
            .put("refusals", reject.refusals())
            .put("retry_at", reject.retryAt().seconds());
      }
      case PREEMPT -> {
        var preempt = (JobEvent.Preempt) event;
        json.put("mode", preempt.mode().label())
            .put("at", preempt.actAt().seconds())
            .put("userid", preempt.userid());
        yield preempt.by() == null ? json : json.set("by", preempt.by().toJson());
      }
      case SUSPEND -> json.put("swapped", ((JobEvent.Suspend) event).swapped());
      case REQUEUE -> {
        var link = (JobEvent.Requeue) event;
        json.set("from", link.from().toJson());
        json.set("to", link.to().toJson());
        json.set("first", link.first().toJson());
        yield json.put("t_first", link.firstSubmitted().seconds());
      }
      case PROLOG_START -> json.put("description", ((JobEvent.PrologStart) event).description());
      case PROLOG_FINISH -> {
        var finish = (JobEvent.PrologFinish) event;
        yield json.put("description", finish.description()).put("status", finish.status());
      }
      case FINISH -> {
        var finish = (JobEvent.Finish) event;
        json.put("status", finish.status());
        yield finish.isLate() ? json.put("t_end", finish.endedAt().seconds()) : json;
      }
      case EPILOG_START -> json.put("description", ((JobEvent.EpilogStart) event).description());
      case EPILOG_FINISH -> {
        var finish = (JobEvent.EpilogFinish) event;
        yield json.put("description", finish.description()).put("status", finish.status());
      }
      case RELEASE -> {
        var release = (JobEvent.Release) event;
        yield json.put("ranks", release.ranks()).put("final", release.isFinal());
      }
      case EXCEPTION -> {
        var raised = (JobEvent.Raised) event;
        json.put("type", raised.exceptionType())
            .put("severity", raised.severity())
            .put("note", raised.note())
            .put("userid", raised.userid());
        yield raised.waitStatus() == JobEvent.Raised.NO_STATUS
            ? json
            : json.put("wait_status", raised.waitStatus());
      }
      case SET_FLAGS -> {
        ((JobEvent.SetFlags) event).flags().forEach(json.putArray("flags")::add);
        yield json;
      }
      case USAGE ->
          Json.object()
              .put("cpu_seconds", Fsd.seconds(((JobEvent.Measured) event).cpuTime()))
              .put("max_rss_bytes", ((JobEvent.Measured) event).maxRssBytes());
      case IMPORT -> {
        var imported = (JobEvent.Imported) event;
        yield json.put("source_id", imported.sourceId())
            .put("user", imported.user())
            .set("unknown", unknownOf(imported));
      }
      case MEMO, VOLATILE_MEMO -> Json.parse(((JobEvent.Memo) event).json());
      case OTHER -> Json.parse(((JobEvent.Other) event).contextJson());
    };
  }

  public static JsonNode context(ClusterEvent event) {
    ObjectNode json = Json.object();
    return switch (event.type()) {
      case RESTART -> {
        var restart = (ClusterEvent.Restart) event;
        json.put("down_since", restart.downSince().seconds());
        yield restart.clockOffset().isZero()
            ? json
            : json.put("offset", Fsd.seconds(restart.clockOffset()));
      }
      case SHUTDOWN -> json;
      case RESOURCE_UPDATE ->
          putExpiration(json, ((ClusterEvent.ResourceUpdate) event).expiration());
      case PROPERTY_ADD, PROPERTY_REMOVE -> {
        var change = (ClusterEvent.PropertyChange) event;
        yield json.put("property", change.property())
            .put("idset", change.ranks().toString())
            .put("nodelist", change.nodelist());
      }
      case CONFIGURE -> json.set("config", Json.parse(((ClusterEvent.Configure) event).json()));
      case CLOCK_STEP -> json.put("offset", Fsd.seconds(((ClusterEvent.ClockStep) event).offset()));
      case RESOURCE_DEFINE ->
          json.set("R", ((ClusterEvent.ResourceDefine) event).inventory().toResourceSet().toJson());
      case UP, DOWN, DRAIN, UNDRAIN, SHRINK, GROW -> {
        var change = (ClusterEvent.NodeChange) event;
        json.put("idset", change.ranks().toString()).put("nodelist", change.nodelist());
        if (change.type() == ClusterEventType.DRAIN) {
          json.put("overwrite", change.overwrite());
        }
        yield putIfGiven(json, "reason", change.reason()).put("userid", change.userid());
      }
      case RESERVATION_ADD -> {
        var window = (ClusterEvent.Reservation) event;
        json.put("name", window.name())
            .put("nodelist", window.nodelist())
            .put("start", window.start().seconds())
            .put("end", window.end().seconds());
        window.users().forEach(json.putArray("users")::add);
        yield putIfGiven(json, "reason", window.reason()).put("userid", window.userid());
      }
      case RESERVATION_DELETE -> {
        var delete = (ClusterEvent.ReservationDelete) event;
        yield json.put("name", delete.name())
            .put("reason", delete.reason())
            .put("userid", delete.userid());
      }
      case HOUSEKEEPING_START -> {
        var start = (ClusterEvent.HousekeepingStart) event;
        json.set("job", start.job().toJson());
        yield json.put("idset", start.resources().ranks().toString())
            .put("nodelist", start.resources().nodelist())
            .put("userid", start.userid());
      }
      case HOUSEKEEPING_FINISH, HOUSEKEEPING_RELEASE -> {
        var change = (ClusterEvent.HousekeepingChange) event;
        json.set("job", change.job().toJson());
        json.put("idset", change.ranks().toString()).put("nodelist", change.nodelist());
        yield putIfGiven(json, "reason", change.problem());
      }
      case QUEUE_START, QUEUE_STOP, QUEUE_ENABLE, QUEUE_DISABLE -> {
        var change = (ClusterEvent.QueueChange) event;
        putIfGiven(json, "queue", change.queue());
        yield putIfGiven(json, "reason", change.reason()).put("userid", change.userid());
      }
    };
  }

  public static ArrayNode unknownOf(JobEvent.Imported imported) {
    ArrayNode labels = Json.array();
    Stream.of(UnknownFact.values())
        .filter(imported::lacks)
        .forEach(fact -> labels.add(fact.label()));
    return labels;
  }

  private static ObjectNode putIfGiven(ObjectNode json, String key, String value) {
    return value.isEmpty() ? json : json.put(key, value);
  }

  private static ObjectNode putExpiration(ObjectNode json, Timestamp expiration) {
    return json.put("expiration", expiration.equals(Timestamp.NEVER) ? 0 : expiration.seconds());
  }
}
