package dev.daybook.replay.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps every node that the inventory has had, and the stretches in which each took no jobs. */
final class NodeOutages implements Observer {
  private static final String ABSENT = "absent";

  private final Map<String, Rows.Host> hosts = new HashMap<>();
  private final Map<String, Outage> open = new HashMap<>();
  private final Map<Outage, List<String>> closed = new HashMap<>();
  private State state = new State();
  private int inventories;

  @Override
  public void begin(State start) {
    state = start;
    noteInventory();
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event instanceof ClusterEvent.NodeChange change) {
      change.ranks().stream().forEach(rank -> note(state.resources().node(rank)));
    } else if (event.type() == ClusterEventType.RESOURCE_DEFINE) {
      noteInventory();
    }
  }

  Collection<Rows.Host> hosts() {
    return hosts.values();
  }

  /** A count that changes when the hosts may have. */
  int inventories() {
    return inventories;
  }

  /** Each outage once, with all the rows that shared it. */
  Stream<ObjectNode> toJson(Period period, Rows rows) {
    Map<Outage, List<String>> all = new HashMap<>(closed);
    open.forEach((host, outage) -> all.computeIfAbsent(outage, key -> new ArrayList<>()).add(host));
    return all.entrySet().stream()
        .filter(shared -> shared.getKey().overlaps(period))
        .map(shared -> describe(shared.getKey().toJson(period), shared.getValue(), rows));
  }

  private static ObjectNode describe(ObjectNode outage, List<String> names, Rows rows) {
    List<String> ordered = names.stream().sorted(Comparator.comparing(rows::of)).toList();
    ArrayNode affected = outage.put("subject", Hostlist.compress(ordered)).putArray("rows");
    ordered.forEach(name -> affected.add(rows.of(name)));
    return outage;
  }

  private void noteInventory() {
    inventories++;
    boolean isFirst = hosts.isEmpty();
    for (Node node : state.resources().nodes()) {
      Rows.Host host =
          new Rows.Host(
              node.name(),
              node.rank(),
              node.total().cores(),
              Rows.width(node.traits().cores()),
              node.traits().rack());
      if (hosts.put(node.name(), host) == null && !isFirst) {
        open.put(node.name(), new Outage(ABSENT, "", "", Timestamp.EPOCH));
      }
      note(node, isFirst);
    }
    hosts.keySet().stream()
        .filter(host -> state.resources().find(host) == null)
        .forEach(host -> change(host, ABSENT, "", state.time()));
  }

  private void note(Node node) {
    note(node, false);
  }

  /** A reading may begin in the middle of an outage, whose mark has its true beginning. */
  private void note(Node node, boolean isFirstSight) {
    NodeStatus.Mark mark = node.status().decisive();
    change(
        node.name(),
        node.state().label(),
        mark == null ? "" : mark.reason(),
        isFirstSight && mark != null ? mark.since() : state.time());
  }

  private void change(String host, String kind, String reason, Timestamp since) {
    Outage current = open.get(host);
    if (current != null) {
      if (current.kind().equals(kind) && current.reason().equals(reason)) {
        return;
      }
      open.remove(host);
      closed.computeIfAbsent(current.endingAt(since), key -> new ArrayList<>()).add(host);
    }
    if (!kind.equals(NodeState.UP.label())) {
      open.put(host, new Outage(kind, "", reason, since));
    }
  }
}
