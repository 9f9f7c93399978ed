package dev.daybook.statemachine.query;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.state.StateView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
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
      IdSet usedGpus) {
    ResourceSet.Share everything() {
      return share(host.traits().cores(), host.traits().gpus());
    }

    ResourceSet.Share used() {
      return share(usedCores, usedGpus);
    }

    private ResourceSet.Share share(IdSet cores, IdSet gpus) {
      return new ResourceSet.Share(
          host.rank(), host.name(), cores.minus(host.traits().systemCores()), gpus, 0);
    }
  }

  private final List<Row> rows = new ArrayList<>();

  private final ClockOffsets clock;

  public ResourceReport(StateView state) {
    clock = state.clock();
    ResourceGraph graph = state.resources();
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

  /** The same, for a source that only names its hosts. */
  public ObjectNode namesToJson() {
    ObjectNode json = Json.object().put("unknown", ranks(row -> true));
    ArrayNode nodes = json.putArray("nodes");
    rows.forEach(
        row ->
            nodes
                .addObject()
                .put("rank", row.host.rank())
                .put("host", row.host.name())
                .put("state", "unknown"));
    return json;
  }

  private ObjectNode describe(Row row) {
    Inventory.Traits traits = row.host.traits();
    NodeStatus.Mark mark = row.status.decisive();
    ObjectNode json =
        Json.object()
            .put("rank", row.host.rank())
            .put("host", row.host.name())
            .put("state", row.state.label())
            .put("reason", mark == null ? "" : mark.reason());
    if (mark != null) {
      json.put("since", clock.toWall(mark.since()).seconds());
    }
    if (!traits.rack().isEmpty()) {
      json.put("rack", traits.rack());
    }
    traits.properties().forEach(json.putArray("properties")::add);
    boolean up = row.state == NodeState.UP;
    return json.put("cores", traits.cores().size())
        .put("system_cores", traits.systemCores().size())
        .put("free_cores", up ? row.free.cores() : 0)
        .put("gpus", row.total.gpus())
        .put("free_gpus", up ? row.free.gpus() : 0)
        .put("memory", row.total.memoryBytes())
        .put("free_memory", up ? row.free.memoryBytes() : 0);
  }

  /** The answer to Flux's {@code resource.status}, in which a shrunk node is offline. */
  public ObjectNode toFluxStatus() {
    ObjectNode json = Json.object();
    json.set("R", inventory(row -> true).toJson());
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
                    .put("timestamp", clock.toWall(mark.since()).seconds())
                    .put("reason", mark.reason()));
    return json.put("online", ranks(row -> !row.status.isLost()))
        .put("offline", ranks(row -> row.status.isLost()))
        .put("exclude", ranks(row -> row.host.traits().excluded()))
        .put("torpid", "");
  }

  /** The answer to Flux's {@code resource.sched-status}, which has no system cores in it. */
  public ObjectNode toFluxSchedStatus() {
    ObjectNode json = Json.object();
    json.set("all", schedulable(row -> true, Row::everything));
    json.set("down", schedulable(row -> row.state != NodeState.UP, Row::everything));
    return json.set("allocated", schedulable(row -> !row.usedCores.isEmpty(), Row::used));
  }

  /**
   * The answer to {@code job-manager.resource-status}. Flux takes it from a total that has the
   * system's cores, so those that a job was given are in it.
   */
  public ObjectNode toFluxAllocated() {
    return Json.object()
        .set(
            "allocated",
            schedulable(
                row -> !row.usedCores.isEmpty() || !row.usedGpus.isEmpty(),
                row ->
                    new ResourceSet.Share(
                        row.host.rank(), row.host.name(), row.usedCores, row.usedGpus, 0)));
  }

  private ObjectNode schedulable(Predicate<Row> which, Function<Row, ResourceSet.Share> part) {
    Predicate<Row> chosen = which.and(ResourceReport::isSchedulable);
    List<ResourceSet.Share> shares = rows.stream().filter(chosen).map(part).toList();
    Map<String, IdSet> properties = inventory(chosen).properties();
    return new ResourceSet(shares, 0, properties, Timestamp.EPOCH, Timestamp.NEVER).toJson();
  }

  private static boolean isSchedulable(Row row) {
    return row.state != NodeState.SHRUNK && row.state != NodeState.EXCLUDED;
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
