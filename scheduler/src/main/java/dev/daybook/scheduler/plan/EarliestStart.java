package dev.daybook.scheduler.plan;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.match.Placement;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * One search for the first instant at which a claim fits. It walks the ends of spans in order, and
 * looks again only at the nodes that each one leaves. Nodes that are not up are never counted on.
 */
final class EarliestStart {
  /** An instant at which a span makes room, by ending or by becoming preemptible. */
  record Opening(Timestamp time, Span span) {}

  private record Room(long units, Timestamp asOf) {}

  private static final int LOOK_COST = 16;

  private final Plan plan;
  private final ResourceGraph graph;
  private final Claim claim;
  private final Demand demand;
  private final Timestamp now;

  /**
   * The last look at each node. A booking may since have come within reach: these are upper bounds.
   */
  private final Map<Node, Room> rooms = new LinkedHashMap<>();

  private final NodeRoom nodeRoom;

  /**
   * By rank: until when a node is known to have no room, so that the openings before then cost
   * nothing.
   */
  private final long[] fullUntilMicros;

  private long units;
  private long unitsOnFullNodes;

  EarliestStart(Plan plan, ResourceGraph graph, Claim claim, Timestamp now) {
    this.plan = plan;
    this.graph = graph;
    this.claim = claim;
    this.demand = claim.demand();
    this.now = now;
    this.nodeRoom = new NodeRoom(plan, claim);
    this.fullUntilMicros = new long[demand.eligible().length()];
  }

  Optional<Span> find(Iterator<Opening> openings) {
    if (!openings.hasNext()) {
      return someDay();
    }
    for (BitSet vacant : graph.vacancies().withFreeCores(demand.unit().cores())) {
      vacant.stream().forEach(rank -> look(graph.node(rank), now));
    }
    for (Opening opening = openings.next(), next; opening != null; opening = next) {
      next = openings.hasNext() ? openings.next() : null;
      // A job past its end is about to go. Its end stands as the estimate, which then stays still.
      Timestamp instant = Timestamp.max(opening.time, now);
      plan.addWork(1 + opening.span.ranks().length / 16);
      for (int rank : opening.span.ranks()) {
        if (rank < fullUntilMicros.length && instant.micros() >= fullUntilMicros[rank]) {
          look(graph.node(rank), instant);
        }
      }
      boolean moreOpenThen = next != null && next.time.equals(opening.time);
      if ((!moreOpenThen || unitsOnFullNodes >= demand.wanted()) && fitsAt(instant)) {
        return Optional.of(
            Span.booked(graph, fullestFirst(), opening.time, claim.endFrom(instant)));
      }
    }
    return someDay();
  }

  private void look(Node node, Timestamp instant) {
    int rank = node.rank();
    if (rank >= fullUntilMicros.length
        || instant.micros() < fullUntilMicros[rank]
        || !demand.eligible().get(rank)
        || node.state() != NodeState.UP) {
      return;
    }
    Room before = rooms.get(node);
    if (before != null && before.asOf.equals(instant)) {
      return;
    }
    plan.addWork(LOOK_COST);
    Room after = new Room(room(node, instant), instant);
    if (after.units == 0) {
      fullUntilMicros[rank] = nodeRoom.noneBefore(node, instant).micros();
    }
    long gained = after.units - (before == null ? 0 : before.units);
    rooms.put(node, after);
    units += gained;
    unitsOnFullNodes += node.free().cores() == 0 ? gained : 0;
  }

  private boolean fitsAt(Timestamp instant) {
    if (units >= demand.wanted()) {
      rooms.entrySet().stream()
          .filter(room -> room.getValue().units > 0 && plan.isBooked(room.getKey()))
          .map(Map.Entry::getKey)
          .toList()
          .forEach(node -> look(node, instant));
    }
    return units >= demand.wanted();
  }

  /** Booking busy nodes before idle ones leaves the idle ones for backfill. */
  private Placement fullestFirst() {
    Iterator<Node> nodes =
        rooms.keySet().stream()
            .sorted(Comparator.comparingLong(node -> node.free().cores()))
            .iterator();
    return Placement.fill(demand, nodes, node -> requireNonNull(rooms.get(node)).units)
        .orElseThrow();
  }

  /** With no end to wait for, the emptiest nodes are booked, and kept as they empty further. */
  private Optional<Span> someDay() {
    Iterator<Node> nodes =
        graph.vacancies().emptiestFirst().stream()
            .flatMapToInt(BitSet::stream)
            .filter(demand.eligible()::get)
            .mapToObj(graph::node)
            .iterator();
    return Placement.fill(demand, nodes, node -> room(node, Span.SOME_DAY))
        .map(placement -> Span.booked(graph, placement, Span.SOME_DAY, Timestamp.NEVER));
  }

  private long room(Node node, Timestamp from) {
    return nodeRoom.from(node, from, span -> span.yieldsTo(claim, from));
  }
}
