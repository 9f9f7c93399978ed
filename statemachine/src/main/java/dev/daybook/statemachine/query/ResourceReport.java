package dev.daybook.statemachine.query;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The nodes at one instant. Take it on the state's thread; any thread may then make its JSON. */
public final class ResourceReport {
  private record Row(
      Inventory.Host host,
      NodeState state,
      NodeStatus status,
      Capacity total,
      Capacity free,
      IdSet usedCores,
      IdSet usedGpus) {}

  private final List<Row> rows = new ArrayList<>();

  public ResourceReport(ResourceGraph graph) {
    for (Inventory.Host host : graph.inventory().hosts()) {
      Node node = graph.node(host.rank());
      rows.add(
          new Row(
              host,
              node.state(),
              node.status(),
              node.total(),
              node.free(),
              node.usedCores(),
              node.usedGpus()));
    }
  }

  /** What {@code resource list} prints. A node can be both down and drained. */
  public ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("up", ranks(row -> row.state == NodeState.UP))
            .put("down", ranks(row -> row.status.down() != null))
            .put(
                "drained",
                ranks(row -> row.status.drained() != null && row.state != NodeState.SHRUNK))
            .put("shrunk", ranks(row -> row.state == NodeState.SHRUNK))
            .put("excluded", ranks(row -> row.state == NodeState.EXCLUDED));
    ArrayNode nodes = json.putArray("nodes");
    rows.forEach(row -> nodes.add(describe(row)));
    return json;
  }

  private static ObjectNode describe(Row row) {
    Inventory.Traits traits = row.host.traits();
    NodeStatus.Mark mark = row.status.decisive();
    ObjectNode json =
        Json.object()
            .put("rank", row.host.rank())
            .put("host", row.host.name())
            .put("state", row.state.label())
            .put("reason", mark == null ? "" : mark.reason());
    if (mark != null) {
      json.put("since", mark.since().seconds());
    }
    if (!traits.rack().isEmpty()) {
      json.put("rack", traits.rack());
    }
    traits.properties().forEach(json.putArray("properties")::add);
    return json.put("cores", traits.cores().size())
        .put("system_cores", traits.systemCores().size())
        .put("free_cores", row.free.cores())
        .put("gpus", row.total.gpus())
        .put("free_gpus", row.free.gpus())
        .put("memory", row.total.memoryBytes())
        .put("free_memory", row.free.memoryBytes());
  }

  /** The answer to Flux's {@code resource.status}, in which a shrunk node is offline. */
  public ObjectNode toFluxStatus() {
    ObjectNode json = Json.object();
    json.set("R", whole(row -> true));
    ObjectNode drains = json.putObject("drain");
    rows.stream()
        .filter(row -> row.status.drained() != null)
        .collect(
            Collectors.groupingBy(
                row -> requireNonNull(row.status.drained()),
                LinkedHashMap::new,
                Collectors.toList()))
        .forEach(
            (mark, drained) ->
                drains
                    .putObject(ranks(drained.stream()))
                    .put("timestamp", mark.since().seconds())
                    .put("reason", mark.reason()));
    return json.put("online", ranks(row -> !row.status.isLost()))
        .put("offline", ranks(row -> row.status.isLost()))
        .put("exclude", ranks(row -> row.host.traits().excluded()))
        .put("torpid", "");
  }

  /** The answer to Flux's {@code resource.sched-status}. */
  public ObjectNode toFluxSchedStatus() {
    List<ResourceSet.Share> allocated =
        rows.stream()
            .filter(row -> isSchedulable(row) && !row.usedCores.isEmpty())
            .map(
                row ->
                    new ResourceSet.Share(
                        row.host.rank(), row.host.name(), row.usedCores, row.usedGpus, 0))
            .toList();
    Map<String, IdSet> properties =
        inventory(row -> isSchedulable(row) && !row.usedCores.isEmpty()).properties();
    ObjectNode json = Json.object();
    json.set("all", whole(ResourceReport::isSchedulable));
    json.set("down", whole(row -> isSchedulable(row) && row.state != NodeState.UP));
    return json.set(
        "allocated",
        new ResourceSet(allocated, 0, properties, Timestamp.EPOCH, Timestamp.NEVER).toJson());
  }

  private static boolean isSchedulable(Row row) {
    return row.state != NodeState.SHRUNK && row.state != NodeState.EXCLUDED;
  }

  private ObjectNode whole(Predicate<Row> which) {
    return inventory(which).toJson();
  }

  private ResourceSet inventory(Predicate<Row> which) {
    return new Inventory(rows.stream().filter(which).map(Row::host).toList()).toResourceSet();
  }

  private String ranks(Predicate<Row> which) {
    return ranks(rows.stream().filter(which));
  }

  private static String ranks(Stream<Row> chosen) {
    return IdSet.of(chosen.mapToInt(row -> row.host.rank()).toArray()).toString();
  }
}
