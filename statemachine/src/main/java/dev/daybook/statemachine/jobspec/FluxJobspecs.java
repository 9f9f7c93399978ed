package dev.daybook.statemachine.jobspec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Reads jobspecs that Flux has accepted, which Daybook's own rules must not refuse. */
public final class FluxJobspecs {
  /** For a job whose jobspec is not known. It has no tasks, and asks for the least there is. */
  public static final Submission UNKNOWN = read(Json.object());

  private FluxJobspecs() {}

  /** The environment and files are left behind. */
  public static Submission read(ObjectNode jobspec) {
    ObjectNode redacted = withoutSecrets(jobspec);
    try {
      return Submission.parse(redacted);
    } catch (FormatException notOurs) {
      return approximate(redacted);
    }
  }

  /**
   * One that Flux is to run, simulated or not. It is refused only if it is too large, or if its
   * constraints or dependencies cannot be read and so could not be honoured.
   */
  public static Submission toRun(JsonNode jobspec, SubmissionReader reader) {
    try {
      Submission read = reader.read(jobspec);
      return read.withJobspec(read.jobspec().withoutSimulation());
    } catch (FormatException notOurs) {
      Fields system = Fields.of(jobspec, "").optionalObject("attributes").optionalObject("system");
      ObjectNode redacted = withoutSecrets(Fields.of(jobspec, "").node());
      Constraint.fromJson(system.optionalObject("constraints"));
      SubmissionReader.document(redacted);
      Submission read = approximate(redacted);
      return new Submission(read.jobspec(), read.name(), SubmissionReader.dependencies(system));
    }
  }

  /** A copy of a jobspec, or of an update with dotted keys, with no environment or files. */
  public static ObjectNode withoutSecrets(ObjectNode json) {
    ObjectNode copy = json.deepCopy();
    redact(copy);
    return copy;
  }

  private static void redact(JsonNode json) {
    json.properties()
        .removeIf(
            field ->
                Stream.of(field.getKey().split("\\.", -1))
                    .anyMatch(step -> Secrets.KEYS.contains(step) || step.equals("env-expand")));
    json.forEach(FluxJobspecs::redact);
  }

  /** Takes what it can of a jobspec that breaks one of Daybook's rules. */
  private static Submission approximate(ObjectNode root) {
    JsonNode system = root.at("/attributes/system");
    Request request = request(root);
    JsonNode preemptibleAfter = system.path("preemptible-after");
    JsonNode task = root.at("/tasks/0");
    String path = task.at("/command/0").asText(task.path("command").asText());
    Jobspec jobspec =
        new Jobspec(
            request,
            task.at("/count/total").asInt(total(root.path("resources"), "slot")),
            duration(system.path("duration")),
            system.path("queue").textValue(),
            system.path("bank").textValue(),
            system.at("/array/id").textValue(),
            false,
            preemptibleAfter.isNumber() ? duration(preemptibleAfter) : null,
            null,
            path.substring(path.lastIndexOf('/') + 1),
            Json.text(root));
    return new Submission(jobspec, system.at("/job/name").textValue(), List.of());
  }

  private static Duration duration(JsonNode seconds) {
    return Fsd.ofSeconds(Math.max(0, Math.min(seconds.asDouble(), Integer.MAX_VALUE)));
  }

  private static Request request(ObjectNode root) {
    try {
      Fields fields = Fields.of(root, "");
      return JobspecReader.request(fields, fields.object("attributes").object("system"));
    } catch (FormatException otherShape) {
      return totals(root.path("resources"), root.at("/attributes/system/constraints"));
    }
  }

  /** For a shape that Daybook has no word for, such as sockets or ranges. */
  private static Request totals(JsonNode resources, JsonNode constraints) {
    int nodes = total(resources, "node");
    int slots = total(resources, "slot");
    return new Request(
        nodes,
        Math.max(1, slots / Math.max(1, nodes)),
        Math.max(1, total(resources, "core") / Math.max(1, slots)),
        total(resources, "gpu") / Math.max(1, slots),
        0,
        nodes > 0 && resources.at("/0/exclusive").asBoolean(),
        -1,
        constraint(constraints));
  }

  /** A range counts as its least. */
  private static int total(JsonNode vertices, String type) {
    long total = 0;
    for (JsonNode vertex : vertices) {
      long count = Math.max(1, vertex.at("/count/min").asInt(vertex.path("count").asInt()));
      long each = vertex.path("type").asText().equals(type) ? 1 : total(vertex.path("with"), type);
      total = Math.min(Integer.MAX_VALUE, total + count * each);
    }
    return (int) total;
  }

  private static Constraint constraint(JsonNode json) {
    try {
      return Constraint.fromJson(json);
    } catch (FormatException absentOrNotOurs) {
      return Constraint.ANY;
    }
  }

  /** Changes a jobspec so that any files that it names for its output are appended to. */
  public static ObjectNode appendingOutput(ObjectNode jobspec) {
    if (jobspec.at("/attributes/system/shell/options/output") instanceof ObjectNode output) {
      output.put("mode", "append");
    }
    return jobspec;
  }
}
