package dev.daybook.statemachine.jobspec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the scheduler needs of a jobspec. It holds nothing that differs between the jobs of an
 * array, so they can all share one. {@link Submission#parse} checks it; the constructor does not.
 *
 * @param tasks how many tasks run; where that depends on the allocation, the count that the
 *     jobspec's task states
 * @param duration zero for no limit
 * @param resilient whether it survives the loss of any node but its first
 * @param program the base name of the command, which names a job that has no name
 * @param document compact JSON, without the environment, files, job name and array index
 */
public record Jobspec(
    Request request,
    int tasks,
    Duration duration,
    @Nullable String queue,
    @Nullable String bank,
    @Nullable String arrayId,
    boolean resilient,
    @Nullable Duration preemptibleAfter,
    @Nullable Simulation simulation,
    String program,
    String document) {

  /**
   * Applies the context of a {@code jobspec-update} event, and checks the result. A null removes
   * its key. What is not in the document, such as a new job name, is checked but not kept.
   */
  public Jobspec updated(ObjectNode dottedKeys) {
    return Submission.parse(documentWith(dottedKeys)).jobspec();
  }

  /** This jobspec as a real job's, for an executor that does any simulating itself. */
  public Jobspec withoutSimulation() {
    return simulation == null
        ? this
        : new Jobspec(
            request,
            tasks,
            duration,
            queue,
            bank,
            arrayId,
            resilient,
            preemptibleAfter,
            null,
            program,
            document);
  }

  /** A key of {@code attributes.system}, or a missing node. It searches the document's text. */
  public JsonNode systemAttribute(String key) {
    return document.contains(key)
        ? Json.find(document, List.of("attributes", "system", key))
        : MissingNode.getInstance();
  }

  /** How many jobs of its array may run at once. */
  public int arrayThrottle() {
    int limit = systemAttribute("array").path("max-running").asInt();
    return limit > 0 ? limit : Integer.MAX_VALUE;
  }

  /** Whether a preempted job may be requeued. */
  public boolean mayRunAgain() {
    return systemAttribute("requeue").asBoolean(true);
  }

  /** The document after an update, unchecked. */
  public ObjectNode documentWith(ObjectNode dottedKeys) {
    ObjectNode root = (ObjectNode) Json.parse(document);
    for (Map.Entry<String, JsonNode> update : dottedKeys.properties()) {
      set(root, update.getKey(), update.getValue().deepCopy());
    }
    return root;
  }

  /** The document with a job's name, and its array index unless that is -1, put back. */
  public ObjectNode toJson(@Nullable String name, int arrayIndex) {
    ObjectNode root = (ObjectNode) Json.parse(document);
    if (name != null) {
      systemOf(root).withObjectProperty("job").put("name", name);
    }
    if (arrayIndex >= 0) {
      systemOf(root).withObjectProperty("array").put("index", arrayIndex);
    }
    return root;
  }

  static ObjectNode systemOf(ObjectNode root) {
    return root.withObjectProperty("attributes").withObjectProperty("system");
  }

  private static void set(JsonNode root, String dottedKey, JsonNode value) {
    String[] steps = dottedKey.split("\\.", Submission.MAX_DEPTH + 1);
    if (steps.length > Submission.MAX_DEPTH || List.of(steps).contains("")) {
      throw cannotUpdate(dottedKey);
    }
    JsonNode parent = root;
    for (String step : List.of(steps).subList(0, steps.length - 1)) {
      if (parent.isObject() && !parent.hasNonNull(step)) {
        ((ObjectNode) parent).putObject(step);
      }
      parent = parent.isArray() ? parent.path(index(parent, step, dottedKey)) : parent.path(step);
    }
    String last = steps[steps.length - 1];
    if (parent.isArray()) {
      ((ArrayNode) parent).set(index(parent, last, dottedKey), value);
    } else if (!parent.isObject()) {
      throw cannotUpdate(dottedKey);
    } else if (value.isNull()) {
      ((ObjectNode) parent).remove(last);
    } else {
      ((ObjectNode) parent).set(last, value);
    }
  }

  private static int index(JsonNode array, String step, String dottedKey) {
    if (!step.matches("[0-9]{1,9}") || Integer.parseInt(step) >= array.size()) {
      throw cannotUpdate(dottedKey);
    }
    return Integer.parseInt(step);
  }

  private static FormatException cannotUpdate(String dottedKey) {
    return new FormatException(
        "cannot update " + FormatException.quote(dottedKey) + ": the jobspec has no such place");
  }
}
