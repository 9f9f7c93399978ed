package dev.daybook.statemachine.jobspec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.stream.Stream;

/** Reads the jobspecs of Flux's histories. Flux accepted them, so none is refused. */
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

  /** Takes the totals of a shape that Daybook has no word for, such as sockets or ranges. */
  private static Submission approximate(ObjectNode root) {
    JsonNode system = root.at("/attributes/system");
    JsonNode resources = root.path("resources");
    int nodes = total(resources, "node");
    int slots = total(resources, "slot");
    Request request =
        new Request(
            nodes,
            Math.max(1, slots / Math.max(1, nodes)),
            Math.max(1, total(resources, "core") / Math.max(1, slots)),
            total(resources, "gpu") / Math.max(1, slots),
            0,
            nodes > 0 && resources.at("/0/exclusive").asBoolean(),
            -1,
            constraint(system.path("constraints")));
    JsonNode task = root.at("/tasks/0");
    String path = task.at("/command/0").asText(task.path("command").asText());
    Jobspec jobspec =
        new Jobspec(
            request,
            task.at("/count/total").asInt(slots),
            Fsd.ofSeconds(
                Math.max(0, Math.min(system.path("duration").asDouble(), Integer.MAX_VALUE))),
            system.path("queue").textValue(),
            system.path("bank").textValue(),
            null,
            false,
            null,
            null,
            path.substring(path.lastIndexOf('/') + 1),
            Json.text(root));
    return new Submission(jobspec, system.at("/job/name").textValue(), List.of());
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
}
