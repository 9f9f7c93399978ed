package dev.daybook.replay.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.Json;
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

/** Keeps every node that the inventory has had, and the stretches in which each took no jobs. */
final class Outages implements Observer {
  private static final String ABSENT = "absent";

  private record Outage(String kind, String reason, Timestamp from, Timestamp to) {
    Outage endingAt(Timestamp end) {
      return new Outage(kind, reason, from, end);
    }
  }

  private final Map<String, Rows.Host> hosts = new HashMap<>();
  private final Map<String, Outage> open = new HashMap<>();
  private final Map<Outage, List<String>> closed = new HashMap<>();
  private State state = new State();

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

  /** Each outage once, with all the rows that shared it. */
  ArrayNode toJson(Period period, Rows rows) {
    Map<Outage, List<String>> all = new HashMap<>(closed);
    open.forEach((host, outage) -> all.computeIfAbsent(outage, key -> new ArrayList<>()).add(host));
    ArrayNode json = Json.array();
    for (Outage outage :
        all.keySet().stream().sorted(Comparator.comparing(Outage::from)).toList()) {
      if (!outage.to.isBefore(period.from())) {
        ArrayNode affected =
            json.addObject()
                .put("kind", outage.kind)
                .put("reason", outage.reason)
                .put("from", period.offsetOf(outage.from))
                .put("to", period.offsetOrNull(outage.to))
                .putArray("rows");
        requireNonNull(all.get(outage)).stream().mapToInt(rows::of).sorted().forEach(affected::add);
      }
    }
    return json;
  }

  private void noteInventory() {
    boolean isFirst = hosts.isEmpty();
    for (Node node : state.resources().nodes()) {
      Rows.Host host =
          new Rows.Host(
              node.name(), node.rank(), node.total().cores(), Rows.width(node.traits().cores()));
      if (hosts.put(node.name(), host) == null && !isFirst) {
        open.put(node.name(), new Outage(ABSENT, "", Timestamp.EPOCH, Timestamp.NEVER));
      }
      note(node);
    }
    hosts.keySet().stream()
        .filter(host -> state.resources().find(host) == null)
        .forEach(host -> change(host, ABSENT, ""));
  }

  private void note(Node node) {
    NodeStatus.Mark mark = node.status().decisive();
    change(node.name(), node.state().label(), mark == null ? "" : mark.reason());
  }

  private void change(String host, String kind, String reason) {
    Outage current = open.get(host);
    if (current != null) {
      if (current.kind.equals(kind) && current.reason.equals(reason)) {
        return;
      }
      open.remove(host);
      closed.computeIfAbsent(current.endingAt(state.time()), key -> new ArrayList<>()).add(host);
    }
    if (!kind.equals(NodeState.UP.label())) {
      open.put(host, new Outage(kind, reason, state.time(), Timestamp.NEVER));
    }
  }
}
