package dev.daybook.statemachine.format;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.ResourceSet.Children;
import dev.daybook.statemachine.format.ResourceSet.Share;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * R as JSON. RFC 20 has no place for memory, so it goes in the scheduler's own section: {@code
 * "scheduling":{"writer":"daybook","memory":[{"rank":"0-3","bytes":1024}]}}.
 */
final class ResourceSetJson {
  private static final String WRITER = "daybook";
  private static final int MAX_NODES = 1 << 20;

  private ResourceSetJson() {}

  static ObjectNode write(ResourceSet set) {
    ObjectNode json = Json.object().put("version", 1);
    ObjectNode execution = json.putObject("execution");
    ArrayNode entries = execution.putArray("R_lite");
    set.ranksBy(Children::of)
        .forEach((children, ranks) -> writeEntry(entries.addObject(), ranks, children));
    execution.put("starttime", set.start().seconds());
    execution.put(
        "expiration", set.expiration().equals(Timestamp.NEVER) ? 0.0 : set.expiration().seconds());
    if (set.slots() > 0) {
      execution.put("nslots", set.slots());
    }
    ArrayNode nodelist = execution.putArray("nodelist");
    if (!set.shares().isEmpty()) {
      nodelist.add(set.nodelist());
    }
    set.properties()
        .forEach(
            (name, ranks) ->
                execution.withObjectProperty("properties").put(name, ranks.toString()));
    if (set.shares().stream().anyMatch(share -> share.memoryBytes() > 0)) {
      ArrayNode memory = json.putObject("scheduling").put("writer", WRITER).putArray("memory");
      set.ranksBy(Share::memoryBytes)
          .forEach(
              (bytes, ranks) ->
                  memory.addObject().put("rank", ranks.toString()).put("bytes", bytes));
    }
    return json;
  }

  private static void writeEntry(ObjectNode entry, IdSet ranks, Children children) {
    ObjectNode ids = entry.put("rank", ranks.toString()).putObject("children");
    ids.put("core", children.cores().toString());
    if (!children.gpus().isEmpty()) {
      ids.put("gpu", children.gpus().toString());
    }
  }

  static ResourceSet read(Fields root) {
    if (root.integer("version", 0, Integer.MAX_VALUE) != 1) {
      throw root.expected("version", "1");
    }
    Fields execution = root.object("execution");
    double expiration = execution.number("expiration", 0);
    return new ResourceSet(
        shares(execution, memory(root)),
        (int) execution.integer("nslots", 0, Integer.MAX_VALUE, 0),
        properties(execution.optionalObject("properties")),
        Timestamp.ofSeconds(execution.number("starttime", 0)),
        expiration == 0 ? Timestamp.NEVER : Timestamp.ofSeconds(expiration));
  }

  private static List<Share> shares(Fields execution, Map<Integer, Long> memory) {
    if (!execution.has("R_lite")) {
      throw execution.expected("R_lite", "a list");
    }
    Map<Integer, Children> ranks = byRank(execution.objects("R_lite"), ResourceSetJson::children);
    List<String> hosts = hosts(execution);
    if (hosts.size() != ranks.size()) {
      throw execution.error(
          "nodelist", "names " + hosts.size() + " hosts for " + ranks.size() + " ranks");
    }
    if (ranks.values().stream()
            .mapToLong(ids -> (long) ids.cores().size() + ids.gpus().size())
            .sum()
        > Integer.MAX_VALUE) {
      throw execution.error("R_lite", "holds more than " + Integer.MAX_VALUE + " cores and GPUs");
    }
    List<Share> shares = new ArrayList<>(hosts.size());
    ranks.forEach(
        (rank, ids) ->
            shares.add(
                new Share(
                    rank,
                    hosts.get(shares.size()),
                    ids.cores(),
                    ids.gpus(),
                    memory.getOrDefault(rank, 0L))));
    return shares;
  }

  private static Children children(Fields entry) {
    Fields ids = entry.object("children");
    return new Children(
        ids.parse("core", IdSet::parse, IdSet.EMPTY), ids.parse("gpu", IdSet::parse, IdSet.EMPTY));
  }

  private static List<String> hosts(Fields execution) {
    String nodelist = String.join(" ", execution.texts("nodelist"));
    try {
      return Hostlist.expand(nodelist);
    } catch (FormatException e) {
      throw execution.error("nodelist", e.getMessage());
    }
  }

  private static Map<Integer, Long> memory(Fields root) {
    if (!root.node().path("scheduling").path("writer").asText().equals(WRITER)) {
      return Map.of();
    }
    return byRank(
        root.object("scheduling").objects("memory"),
        entry -> entry.integer("bytes", 0, Long.MAX_VALUE));
  }

  private static <T> Map<Integer, T> byRank(List<Fields> entries, Function<Fields, T> reader) {
    Map<Integer, T> values = new TreeMap<>();
    for (Fields entry : entries) {
      IdSet ranks = entry.parse("rank", IdSet::parse);
      if (ranks.size() > MAX_NODES - values.size()) {
        throw entry.error("rank", "R may hold at most " + MAX_NODES + " ranks");
      }
      T value = reader.apply(entry);
      for (int rank : ranks.stream().toArray()) {
        if (values.put(rank, value) != null) {
          throw entry.error("rank", "rank " + rank + " is listed twice");
        }
      }
    }
    return values;
  }

  private static Map<String, IdSet> properties(Fields fields) {
    Map<String, IdSet> properties = new HashMap<>();
    for (String name : fields.keys()) {
      properties.put(
          name,
          fields.parse(
              name,
              ranks -> {
                Constraint.checkPropertyName(name);
                return IdSet.parse(ranks);
              }));
    }
    return properties;
  }
}
