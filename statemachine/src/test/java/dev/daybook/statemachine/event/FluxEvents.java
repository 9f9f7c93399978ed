package dev.daybook.statemachine.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.JobEvent.Plain;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.Arrays;

/** Reads RFC 18 entries, as Flux writes them, into job events. */
public final class FluxEvents {
  private FluxEvents() {}

  public static Timestamp time(JsonNode entry) {
    return Timestamp.ofSeconds(entry.path("timestamp").asDouble());
  }

  public static JobEvent.Submit submit(JsonNode entry, JsonNode jobspec) {
    JsonNode context = entry.path("context");
    Submission parsed = Submission.parse(jobspec);
    return new JobEvent.Submit(
        context.path("userid").asLong(),
        context.path("urgency").asInt(),
        context.path("flags").asInt(),
        parsed.jobspec(),
        parsed.name(),
        parsed.arrayIndex(),
        null);
  }

  /** Any entry but {@code submit}. An update needs the current jobspec, and {@code alloc} the R. */
  public static JobEvent read(JsonNode entry, Jobspec jobspec, JsonNode resources) {
    String name = entry.path("name").asText();
    ObjectNode context = entry.has("context") ? (ObjectNode) entry.path("context") : Json.object();
    String description = context.path("description").asText();
    int status = context.path("status").asInt();
    long userid = context.path("userid").asLong();
    return switch (typeNamed(name)) {
      case SUBMIT -> throw new FormatException("submit can only be a job's first event");
      case VALIDATE,
          INVALIDATE,
          DEPEND,
          FLUX_RESTART,
          START,
          FREE,
          CLEAN,
          PURGE,
          RESUME_REQUEST,
          RESUME ->
          Plain.valueOf(typeNamed(name).name());
      case DEPENDENCY_ADD -> new JobEvent.DependencyAdd(description);
      case DEPENDENCY_REMOVE -> new JobEvent.DependencyRemove(description);
      case PRIORITY -> new JobEvent.Priority(context.path("priority").asLong());
      case URGENCY -> new JobEvent.Urgency(context.path("urgency").asInt(), userid);
      case JOBSPEC_UPDATE ->
          new JobEvent.JobspecUpdate(Json.text(context), jobspec.updated(context));
      case ALLOC -> new JobEvent.Alloc(ResourceSet.fromJson(resources));
      case RESOURCE_UPDATE -> new JobEvent.ResourceUpdate(expiration(context));
      case PROLOG_START -> new JobEvent.PrologStart(description);
      case PROLOG_FINISH -> new JobEvent.PrologFinish(description, status);
      case FINISH -> new JobEvent.Finish(status);
      case EPILOG_START -> new JobEvent.EpilogStart(description);
      case EPILOG_FINISH -> new JobEvent.EpilogFinish(description, status);
      case RELEASE ->
          new JobEvent.Release(context.path("ranks").asText(), context.path("final").asBoolean());
      case EXCEPTION ->
          new JobEvent.Raised(
              context.path("type").asText(),
              context.path("severity").asInt(),
              context.path("note").asText(),
              userid,
              context.path("wait_status").asInt(JobEvent.Raised.NO_STATUS));
      case SET_FLAGS -> new JobEvent.SetFlags(Fields.of(context, "context").texts("flags"));
      case MEMO -> new JobEvent.Memo(Json.text(context));
      case ESTIMATE, DISPATCH, DISPATCH_REJECT, PREEMPT, SUSPEND, REQUEUE, OTHER ->
          new JobEvent.Other(name, Json.text(context));
    };
  }

  private static JobEventType typeNamed(String name) {
    return Arrays.stream(JobEventType.values())
        .filter(type -> type.eventName().equals(name))
        .findFirst()
        .orElse(JobEventType.OTHER);
  }

  private static Timestamp expiration(JsonNode context) {
    double seconds = context.path("expiration").asDouble();
    return seconds == 0 ? Timestamp.NEVER : Timestamp.ofSeconds(seconds);
  }
}
