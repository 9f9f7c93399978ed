package dev.daybook.statemachine.jobspec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks the resources, the task and the attributes that the scheduler reads. */
final class JobspecReader {
  private static final int MAX_LABEL_BYTES = 1024;
  private static final int MAX_COUNT = 1 << 20;
  private static final List<String> MEMORY_UNITS = List.of("B", "KB", "MB", "GB", "TB");

  private JobspecReader() {}

  static Jobspec read(Fields root, Fields system, String document) {
    Request request = request(root, system);
    Fields slot = slot(root);
    Fields task = only(root, "tasks");
    task.allowOnly("command", "slot", "count");
    if (!task.text("slot").equals(slot.text("label"))) {
      throw task.expected("slot", "the slot's label, " + FormatException.quote(slot.text("label")));
    }
    Duration duration = seconds(system, "duration");
    Fields exec = system.optionalObject("exec");
    Fields array = system.optionalObject("array");
    if (array.integer("max-running", 1, Integer.MAX_VALUE, 0) > 0 && !array.has("id")) {
      throw array.error("max-running", "an array needs an id");
    }
    return new Jobspec(
        request,
        tasks(task, system.optionalObject("shell").optionalObject("options"), request),
        duration,
        optionalLabel(system, "queue"),
        optionalLabel(system, "bank"),
        optionalLabel(array, "id"),
        flag(system, "resilient"),
        system.has("preemptible-after") ? seconds(system, "preemptible-after") : null,
        exec.has("test") ? Simulation.read(exec.object("test"), duration) : null,
        program(task),
        document);
  }

  private static @Nullable Fields node(Fields root) {
    Fields top = only(root, "resources");
    return top.text("type").equals("node") ? top : null;
  }

  private static Fields slot(Fields root) {
    Fields node = node(root);
    Fields slot = node == null ? only(root, "resources") : only(node, "with");
    if (!slot.text("type").equals("slot")) {
      throw slot.expected("type", node == null ? "node or slot" : "slot");
    }
    return slot;
  }

  static Request request(Fields root, Fields system) {
    Fields node = node(root);
    Fields slot = slot(root);
    int nodes = 0;
    if (node != null) {
      node.allowOnly("type", "count", "unit", "label", "with", "exclusive");
      nodes = (int) node.integer("count", 1, MAX_COUNT);
    }
    slot.allowOnly("type", "count", "unit", "label", "with", "exclusive");
    if (!slot.bool("exclusive", true)) {
      throw slot.error("exclusive", "a slot cannot be shared");
    }
    int slots = (int) slot.integer("count", 1, Integer.MAX_VALUE / Math.max(1, nodes));
    int totalSlots = slots * Math.max(1, nodes);
    Map<String, Fields> contents = contents(slot);
    Fields core = contents.get("core");
    Fields gpu = contents.get("gpu");
    Fields memory = contents.get("memory");
    if (core == null) {
      throw slot.error("with", "a slot needs at least one core");
    }
    return new Request(
        nodes,
        slots,
        (int) core.integer("count", 1, Integer.MAX_VALUE / totalSlots),
        gpu == null ? 0 : (int) gpu.integer("count", 1, Integer.MAX_VALUE / totalSlots),
        memory == null ? 0 : bytes(memory, Long.MAX_VALUE / totalSlots),
        node != null && node.bool("exclusive", false),
        (int) system.integer("system-cores", 0, MAX_COUNT, -1),
        Constraint.fromJson(system.optionalObject("constraints")));
  }

  private static Map<String, Fields> contents(Fields slot) {
    Map<String, Fields> byType = new HashMap<>();
    for (Fields vertex : slot.objects("with")) {
      vertex.allowOnly("type", "count", "unit", "label");
      String type = vertex.text("type");
      if (!type.equals("core") && !type.equals("gpu") && !type.equals("memory")) {
        throw vertex.expected("type", "core, gpu or memory");
      }
      if (byType.put(type, vertex) != null) {
        throw vertex.error("type", type + " is listed twice");
      }
    }
    return byType;
  }

  private static long bytes(Fields memory, long max) {
    int power =
        MEMORY_UNITS.indexOf(memory.parse("unit", unit -> unit.toUpperCase(Locale.ROOT), "MB"));
    if (power < 0) {
      throw memory.expected("unit", "one of " + String.join(", ", MEMORY_UNITS));
    }
    return memory.integer("count", 1, max >> (10 * power)) << (10 * power);
  }

  private static int tasks(Fields task, Fields shellOptions, Request request) {
    int stated = statedTasks(task, request);
    if (!shellOptions.has("per-resource")) {
      return stated;
    }
    Fields perResource = shellOptions.object("per-resource");
    // Without a node count the nodes are not known yet, and with one the cores are not.
    long known =
        switch (perResource.text("type")) {
          case "node" -> request.nodes();
          case "core" -> request.nodes() == 0 ? request.totalCores() : 0;
          default -> throw perResource.expected("type", "node or core");
        };
    long each =
        perResource.integer(
            "count", 1, Math.min(MAX_COUNT, Integer.MAX_VALUE / Math.max(1, known)), 1);
    return known == 0 ? stated : (int) (known * each);
  }

  private static int statedTasks(Fields task, Request request) {
    Fields count = task.object("count");
    count.allowOnly("per_slot", "total");
    if (count.has("per_slot") == count.has("total")) {
      throw task.error("count", "expected either per_slot or total");
    }
    if (count.has("total")) {
      return (int) count.integer("total", Math.max(1, request.nodes()), request.totalSlots());
    }
    requireOne(count, "per_slot");
    return (int) request.totalSlots();
  }

  private static String program(Fields task) {
    List<String> command = task.texts("command");
    if (command.isEmpty() || command.get(0).isEmpty()) {
      throw task.error(
          "command", "expected a program and its arguments, such as [\"sleep\",\"1\"]");
    }
    String path = command.get(0);
    return path.endsWith("/") ? path : path.substring(path.lastIndexOf('/') + 1);
  }

  private static Fields only(Fields parent, String key) {
    List<Fields> list = parent.objects(key);
    if (list.size() != 1) {
      throw parent.expected(key, "a list of one");
    }
    return list.get(0);
  }

  /** Flux's --setattr gives 1 to a key that has no value. */
  private static boolean flag(Fields fields, String key) {
    return fields.node().path(key).isIntegralNumber()
        ? fields.integer(key, 0, 1) == 1
        : fields.bool(key, false);
  }

  static void requireOne(Fields fields, String key) {
    JsonNode value = fields.node().path(key);
    if (!value.isIntegralNumber() || !value.canConvertToInt() || value.intValue() != 1) {
      throw fields.expected(key, "1");
    }
  }

  static Duration seconds(Fields fields, String key) {
    if (!fields.node().path(key).isNumber() || fields.number(key) < 0) {
      throw fields.expected(key, "a number of seconds, 0 or more");
    }
    return Fsd.ofSeconds(fields.number(key));
  }

  /** A string that is short enough to keep in memory for every job. */
  static String label(Fields fields, String key) {
    String text = fields.text(key);
    if (text.getBytes(UTF_8).length > MAX_LABEL_BYTES) {
      throw fields.expected(key, "at most " + MAX_LABEL_BYTES + " bytes");
    }
    return text;
  }

  static @Nullable String optionalLabel(Fields fields, String key) {
    return fields.has(key) ? label(fields, key) : null;
  }
}
