package dev.daybook.scheduler.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes one configuration of Flux's, its {@code [daybook]} table and the file of {@code --config}.
 */
public final class ConfigLayers {
  private static final String OWN_TABLE = "daybook";

  /** Flux's other tables are other modules', and its nodes come from its resource module. */
  private static final List<String> READ_FROM_FLUX =
      List.of(
          "access",
          "policy",
          "queues",
          "job-list",
          "job-manager",
          "scheduler",
          "priority",
          "dispatch",
          "journal");

  private ConfigLayers() {}

  /** A file with the keys of its {@code [daybook]} table put in their usual places. */
  static ObjectNode flatten(ObjectNode file) {
    ObjectNode flat = file.deepCopy();
    flat.remove(OWN_TABLE);
    overlay(flat, Fields.of(file, "").optionalObject(OWN_TABLE), "[daybook]");
    return flat;
  }

  /**
   * The configuration of an attached daemon, with Flux's defaults where they differ from ours.
   *
   * @param jobtapChanges what {@code flux jobtap} has loaded and removed, in order
   */
  public static ObjectNode attached(JsonNode flux, JsonNode file, List<JsonNode> jobtapChanges) {
    Fields fluxs = Fields.of(flux, "");
    ObjectNode merged = fluxs.node().deepCopy().retain(READ_FROM_FLUX);
    // Flux's job manager and job-list pass over keys that they do not know.
    if (merged.get("job-manager") instanceof ObjectNode jobManager) {
      jobManager.retain(Config.JOB_MANAGER_KEYS);
    }
    if (merged.get("job-list") instanceof ObjectNode jobList) {
      jobList.retain("max_comparisons");
    }
    overlay(merged, fluxs.optionalObject(OWN_TABLE), "[daybook]");
    overlay(merged, Fields.of(flatten(Fields.of(file, "").node()), ""), "the file of --config");
    followFluxsQueues(
        Fields.of(merged, "").optionalObject("queues"), fluxs.optionalObject("queues").keys());

    Fields jobManager = Fields.of(merged, "").optionalObject("job-manager");
    ObjectNode table = Json.object().setAll(jobManager.node());
    merged.set("job-manager", table);
    addFluxsDefaults(Fields.of(table, "job-manager"), flux.at("/exec/imp").textValue());
    if (!jobtapChanges.isEmpty()) {
      ArrayNode plugins = table.putArray("plugins");
      jobManager.objects("plugins").forEach(directive -> plugins.add(directive.node()));
      plugins.addAll(jobtapChanges);
    }
    return merged;
  }

  private static void overlay(ObjectNode base, Fields layer, String layerName) {
    overlay(base, layer.node(), layerName, "");
  }

  private static void overlay(ObjectNode base, ObjectNode layer, String layerName, String prefix) {
    for (Map.Entry<String, JsonNode> field : layer.properties()) {
      String key = prefix + field.getKey();
      JsonNode known = base.get(field.getKey());
      JsonNode value = field.getValue();
      if (known == null) {
        base.set(field.getKey(), value.deepCopy());
      } else if (known instanceof ObjectNode table && value instanceof ObjectNode more) {
        overlay(table, more, layerName, key + ".");
      } else if (key.equals("resource.config")
          && known instanceof ArrayNode entries
          && value.isArray()) {
        entries.addAll((ArrayNode) value.deepCopy());
      } else if (!known.equals(ConfigLayers::compare, value)) {
        throw new FormatException(
            "%s: %s gives %s, but it is already %s; keep one of them"
                .formatted(
                    FormatException.shorten(key, 200), layerName, brief(value), brief(known)));
      }
    }
  }

  /** Flux and our own reader of TOML hold the same number in different types. */
  private static int compare(JsonNode one, JsonNode other) {
    return one.equals(other)
            || (one.isNumber() && other.isNumber() && one.asDouble() == other.asDouble())
        ? 0
        : 1;
  }

  private static String brief(JsonNode value) {
    return FormatException.shorten(Json.text(value), 60);
  }

  private static void followFluxsQueues(Fields queues, List<String> ofFlux) {
    if (ofFlux.isEmpty()) {
      return;
    }
    for (String name : queues.keys()) {
      if (!ofFlux.contains(name)) {
        throw queues.error(
            name, "Flux has no such queue, and would refuse its jobs; add it to Flux's [queues]");
      }
      queues.object(name).node().putIfAbsent("begin-stopped", BooleanNode.TRUE);
    }
  }

  private static void addFluxsDefaults(Fields jobManager, @Nullable String imp) {
    jobManager.node().putIfAbsent("inactive-age-limit", TextNode.valueOf("inf"));
    jobManager.node().putIfAbsent("inactive-num-limit", IntNode.valueOf(Integer.MAX_VALUE));
    for (String script : List.of("prolog", "epilog", "housekeeping")) {
      if (imp != null && jobManager.has(script) && !jobManager.object(script).has("command")) {
        jobManager.object(script).node().putArray("command").add(imp).add("run").add(script);
      }
    }
    if (jobManager.has("prolog")) {
      jobManager.object("prolog").node().putIfAbsent("cancel-on-exception", BooleanNode.TRUE);
    }
    if (jobManager.has("epilog")) {
      jobManager.object("epilog").node().putIfAbsent("timeout", TextNode.valueOf("inf"));
    }
  }
}
