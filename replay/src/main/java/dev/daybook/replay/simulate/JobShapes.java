package dev.daybook.replay.simulate;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes jobspecs for jobs of which only the totals are known. Like jobs share one. */
final class JobShapes {
  private record Shape(
      int nodes,
      long cores,
      long gpus,
      double limit,
      @Nullable String queue,
      @Nullable String bank) {}

  private final Map<Shape, Jobspec> made = new HashMap<>();

  /** With no nodes, the cores may lie anywhere. */
  Jobspec of(
      int nodes,
      long cores,
      long gpus,
      double limit,
      @Nullable String queue,
      @Nullable String bank) {
    return made.computeIfAbsent(
        new Shape(nodes, cores, gpus, limit, queue, bank), JobShapes::jobspec);
  }

  private static Jobspec jobspec(Shape shape) {
    ObjectNode json = Json.object().put("version", 1);
    ArrayNode parent = json.putArray("resources");
    // Cores that cannot be spread evenly keep their number, unless GPUs tie them to the nodes.
    boolean byNode = shape.nodes > 0 && (shape.cores % shape.nodes == 0 || shape.gpus > 0);
    if (byNode) {
      parent = vertex(parent, "node", shape.nodes).putArray("with");
    }
    ArrayNode slot =
        vertex(parent, "slot", byNode ? 1 : shape.cores).put("label", "task").putArray("with");
    vertex(slot, "core", byNode ? -Math.floorDiv(-shape.cores, shape.nodes) : 1);
    if (byNode && shape.gpus > 0) {
      vertex(slot, "gpu", -Math.floorDiv(-shape.gpus, shape.nodes));
    }
    ObjectNode task = json.putArray("tasks").addObject().put("slot", "task");
    task.putArray("command").add("recorded");
    task.putObject("count").put("per_slot", 1);
    json.putObject("attributes")
        .putObject("system")
        .put("duration", shape.limit)
        .put("queue", shape.queue)
        .put("bank", shape.bank)
        .properties()
        .removeIf(attribute -> attribute.getValue().isNull());
    return Submission.parse(json).jobspec();
  }

  private static ObjectNode vertex(ArrayNode parent, String type, long count) {
    return parent.addObject().put("type", type).put("count", count);
  }
}
