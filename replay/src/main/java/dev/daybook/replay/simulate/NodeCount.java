package dev.daybook.replay.simulate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Another number of nodes for a what-if. Those that come or go are of the commonest kind. */
public record NodeCount(int count, boolean isChange) {
  private static final int MAX_NODES = 32_768;

  /** Reads {@code 100}, {@code +10} or {@code -10}. */
  public static NodeCount parse(String text) {
    if (!text.matches("[-+]?\\d{1,9}")) {
      throw new FormatException(
          "expected a number of nodes such as 100, +10 or -10, got " + FormatException.quote(text));
    }
    return new NodeCount(Integer.parseInt(text), !Character.isDigit(text.charAt(0)));
  }

  public Config applyTo(Config config) {
    List<Inventory.Host> hosts = new ArrayList<>(config.inventory().hosts());
    if (hosts.size() == 1 && hosts.get(0).name().equals(InferredMachine.LARGE_POOL)) {
      return resizedPool(config, hosts.get(0).traits().cores().size());
    }
    List<Inventory.Host> usable = hosts.stream().filter(host -> !host.traits().excluded()).toList();
    int wanted = isChange ? usable.size() + count : count;
    if (wanted < 1 || wanted > MAX_NODES) {
      throw new FormatException(
          "--nodes: the machine has "
              + usable.size()
              + ", and may be given from 1 to "
              + MAX_NODES);
    }
    Map<Inventory.Traits, Long> alike =
        usable.stream()
            .collect(Collectors.groupingBy(Inventory.Host::traits, Collectors.counting()));
    List<Inventory.Host> commonestFirst =
        usable.stream()
            .sorted(
                Comparator.comparing((Inventory.Host host) -> alike.get(host.traits()))
                    .thenComparing(Inventory.Host::rank)
                    .reversed())
            .toList();
    ObjectNode document = (ObjectNode) Json.parse(config.json());
    if (wanted < usable.size()) {
      // Excluded, a node stays known to the queues that name it.
      Set<Inventory.Host> gone = Set.copyOf(commonestFirst.subList(0, usable.size() - wanted));
      hosts.replaceAll(host -> gone.contains(host) ? excluded(host) : host);
    } else if (wanted > usable.size()) {
      add(wanted - usable.size(), commonestFirst.get(0), hosts, config, document);
    }
    return Config.simulated(document, new Inventory(hosts));
  }

  /** The nodes of a pool are its processors, however it is modelled. */
  private Config resizedPool(Config config, int processors) {
    int wanted = isChange ? processors + count : count;
    if (wanted < 1) {
      throw new FormatException("--nodes: the machine has " + processors + ", and must keep one");
    }
    ObjectNode document = (ObjectNode) Json.parse(config.json());
    return Config.parse(document.setAll((ObjectNode) InferredMachine.pool(wanted)), null);
  }

  private static Inventory.Host excluded(Inventory.Host host) {
    Inventory.Traits traits = host.traits();
    return new Inventory.Host(
        host.rank(),
        host.name(),
        new Inventory.Traits(
            traits.cores(),
            traits.systemCores(),
            traits.gpus(),
            traits.memoryBytes(),
            traits.rack(),
            traits.properties(),
            true));
  }

  /** The new nodes join each queue that their model is in. */
  private static void add(
      int count,
      Inventory.Host model,
      List<Inventory.Host> hosts,
      Config config,
      ObjectNode document) {
    int first = hosts.get(hosts.size() - 1).rank() + 1;
    IdSet added = IdSet.range(first, first + count - 1);
    added.stream()
        .forEach(rank -> hosts.add(new Inventory.Host(rank, "added" + rank, model.traits())));
    ResourceGraph graph = new ResourceGraph(config.inventory(), Map.of());
    for (Map.Entry<String, JsonNode> queue : document.path("queues").properties()) {
      IdSet ranks = config.queue(queue.getKey()).nodes().select(graph);
      if (queue.getValue() instanceof ObjectNode table
          && table.has("hosts")
          && ranks.contains(model.rank())) {
        table.put("hosts", ranks.union(added).toString());
      }
    }
  }
}
