package dev.daybook.statemachine.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.JobEvent.Plain;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads RFC 18 entries, as Flux writes them, into job events. It refuses with FormatException. */
public final class FluxEvents {
  private static final double YEAR_10000 = 253_402_300_800.0;
  private static final long MAX_USERID = 0xFFFF_FFFFL;
  private static final Map<String, JobEventType> TYPES =
      Arrays.stream(JobEventType.values())
          .filter(type -> type != JobEventType.VOLATILE_MEMO && type != JobEventType.USAGE)
          .collect(Collectors.toUnmodifiableMap(JobEventType::eventName, type -> type));

  private FluxEvents() {}

  public static Timestamp time(Fields entry) {
    double seconds = entry.number("timestamp");
    if (seconds <= 0 || seconds >= YEAR_10000) {
      throw entry.expected("timestamp", "seconds since 1970");
    }
    return Timestamp.ofSeconds(seconds);
  }

  public static JobEvent.Submit submit(Fields context, Submission submission) {
    return new JobEvent.Submit(
        context.integer("userid", 0, MAX_USERID),
        urgency(context),
        (int) context.integer("flags", 0, Integer.MAX_VALUE, 0),
        submission.jobspec(),
        submission.name(),
        submission.arrayIndex(),
        null);
  }

  /** Any entry but {@code submit}. An update needs the current jobspec, and {@code alloc} the R. */
  public static JobEvent read(String name, Fields context, Jobspec jobspec, ResourceSet resources) {
    JobEventType type = typeOf(name, context);
    return switch (type) {
      case SUBMIT -> throw new FormatException("submit can only be a job's first event");
      case VALIDATE, INVALIDATE, DEPEND, FLUX_RESTART, START, FREE, CLEAN ->
          Plain.valueOf(type.name());
      case DEPENDENCY_ADD -> new JobEvent.DependencyAdd(description(context));
      case DEPENDENCY_REMOVE -> new JobEvent.DependencyRemove(description(context));
      case PRIORITY -> new JobEvent.Priority(context.integer("priority", 0, JobEvent.Priority.MAX));
      case URGENCY -> new JobEvent.Urgency(urgency(context), userid(context));
      case JOBSPEC_UPDATE -> {
        ObjectNode changes = FluxJobspecs.withoutSecrets(context.node());
        yield new JobEvent.JobspecUpdate(
            Json.text(changes), FluxJobspecs.read(jobspec.documentWith(changes)).jobspec());
      }
      case ALLOC -> new JobEvent.Alloc(resources);
      case RESOURCE_UPDATE -> {
        double seconds = context.number("expiration");
        yield new JobEvent.ResourceUpdate(
            seconds == 0 ? Timestamp.NEVER : Timestamp.ofSeconds(seconds));
      }
      case PROLOG_START -> new JobEvent.PrologStart(description(context));
      case PROLOG_FINISH -> new JobEvent.PrologFinish(description(context), status(context));
      case FINISH -> new JobEvent.Finish(status(context));
      case EPILOG_START -> new JobEvent.EpilogStart(description(context));
      case EPILOG_FINISH -> new JobEvent.EpilogFinish(description(context), status(context));
      case RELEASE -> new JobEvent.Release(context.text("ranks"), context.bool("final", false));
      case EXCEPTION -> exception(context);
      case SET_FLAGS -> new JobEvent.SetFlags(context.texts("flags"));
      case MEMO, VOLATILE_MEMO -> new JobEvent.Memo(Json.text(context.node()));
      // Daybook's own names have no such meaning in Flux's logs.
      case PURGE,
          ESTIMATE,
          DISPATCH,
          DISPATCH_REJECT,
          PREEMPT,
          SUSPEND,
          RESUME_REQUEST,
          RESUME,
          REQUEUE,
          DISPLACE,
          USAGE,
          IMPORT,
          OTHER ->
          new JobEvent.Other(name, Json.text(context.node()));
    };
  }

  /** The keys of a context that the event which was read from it has no place for. */
  public static ObjectNode extraKeys(Fields context, JobEvent event) {
    ObjectNode extra = Json.object().setAll(context.node());
    JsonNode kept = EventJson.context(event);
    switch (event.type()) {
      case JOBSPEC_UPDATE -> extra.removeAll();
      case SUBMIT, URGENCY -> {
        kept.fieldNames().forEachRemaining(extra::remove);
        if (!context.has("urgency")) {
          extra.remove("priority");
        }
      }
      case ALLOC -> {
        if (kept.path("annotations").equals(extra.path("annotations"))) {
          extra.remove("annotations");
        }
      }
      default -> kept.fieldNames().forEachRemaining(extra::remove);
    }
    return extra;
  }

  /**
   * Urgency was once called priority. The event that changed it said who asked; today's does not.
   */
  public static JobEventType typeOf(String name, Fields context) {
    return name.equals("admin-priority") || (name.equals("priority") && context.has("userid"))
        ? JobEventType.URGENCY
        : TYPES.getOrDefault(name, JobEventType.OTHER);
  }

  private static int urgency(Fields context) {
    String key = context.has("priority") && !context.has("urgency") ? "priority" : "urgency";
    return (int) context.integer(key, JobEvent.Urgency.HOLD, JobEvent.Urgency.EXPEDITE);
  }

  private static JobEvent.Raised exception(Fields context) {
    return new JobEvent.Raised(
        context.text("type"),
        (int) context.integer("severity", JobEvent.Raised.FATAL, JobEvent.Raised.MILDEST),
        context.text("note", ""),
        userid(context),
        (int) context.integer("wait_status", -1, Integer.MAX_VALUE, JobEvent.Raised.NO_STATUS));
  }

  /** Flux's unknown user is all ones, which it writes with a sign or without. */
  private static long userid(Fields context) {
    return context.integer("userid", -1, MAX_USERID, MAX_USERID) & MAX_USERID;
  }

  private static String description(Fields context) {
    return context.text("description");
  }

  private static int status(Fields context) {
    return (int) context.integer("status", Integer.MIN_VALUE, Integer.MAX_VALUE);
  }
}
