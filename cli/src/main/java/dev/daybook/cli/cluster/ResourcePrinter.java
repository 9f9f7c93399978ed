package dev.daybook.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Prints an answer to {@code daybook.resource-list}: as it is, or with like nodes in one row. */
public final class ResourcePrinter {
  private static final List<String> STATES = List.of("up", "drained", "down", "shrunk", "excluded");
  private static final List<String> LIKENESS =
      List.of("state", "reason", "properties", "cores", "system_cores", "gpus", "memory");

  private final Terminal terminal;
  private final boolean json;

  public ResourcePrinter(Terminal terminal, boolean json) {
    this.terminal = terminal;
    this.json = json;
  }

  public void print(JsonNode resources) {
    if (json) {
      terminal.json(resources);
      return;
    }
    Table table =
        new Table()
            .word("STATE")
            .number("NODES")
            .number("FREE/CORES")
            .number("SYSTEM-CORES")
            .optional()
            .number("FREE/GPUS")
            .number("FREE/MEMORY")
            .optional()
            .text("PROPERTIES")
            .optional()
            .text("HOSTS")
            .prose("REASON");
    for (List<JsonNode> nodes : alike(resources.path("nodes"))) {
      JsonNode first = nodes.get(0);
      StringJoiner properties = new StringJoiner(",");
      first.path("properties").forEach(property -> properties.add(property.asText()));
      long systemCores = sum(nodes, "system_cores");
      table.row(
          first.path("state").asText(),
          Integer.toString(nodes.size()),
          outOf(sum(nodes, "free_cores"), sum(nodes, "cores") - systemCores),
          systemCores == 0 ? "" : Long.toString(systemCores),
          outOf(sum(nodes, "free_gpus"), sum(nodes, "gpus")),
          memory(nodes),
          properties.toString(),
          Hostlist.compress(nodes.stream().map(node -> node.path("host").asText()).toList()),
          first.path("reason").asText(""));
    }
    table.print(terminal);
  }

  private static List<List<JsonNode>> alike(JsonNode nodes) {
    Map<List<JsonNode>, List<JsonNode>> groups = new LinkedHashMap<>();
    for (JsonNode node : nodes) {
      List<JsonNode> likeness = LIKENESS.stream().map(node::path).toList();
      groups.computeIfAbsent(likeness, unused -> new ArrayList<>()).add(node);
    }
    return groups.values().stream()
        .sorted(Comparator.comparing(group -> STATES.indexOf(group.get(0).path("state").asText())))
        .toList();
  }

  private static String outOf(long free, long total) {
    return total == 0 ? "" : free + "/" + total;
  }

  private static String memory(List<JsonNode> nodes) {
    long total = sum(nodes, "memory");
    return total == 0 ? "" : size(sum(nodes, "free_memory")) + "/" + size(total);
  }

  private static String size(long bytes) {
    return Sizes.format(bytes);
  }

  private static long sum(List<JsonNode> nodes, String key) {
    return nodes.stream().mapToLong(node -> node.path(key).asLong()).sum();
  }
}
