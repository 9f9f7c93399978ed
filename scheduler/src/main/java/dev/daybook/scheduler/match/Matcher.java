package dev.daybook.scheduler.match;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.resource.Subtree;
import dev.daybook.statemachine.resource.Vacancies;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Finds room for one demand on the nodes that are up. It tries one node, then one rack, then as few
 * racks as will do; and always the fullest nodes first, so that whole nodes stay free.
 */
public final class Matcher {
  private final ResourceGraph graph;
  private final Demand demand;
  private final ToLongFunction<Node> room;

  private Matcher(ResourceGraph graph, Demand demand, ToLongFunction<Node> room) {
    this.graph = graph;
    this.demand = demand;
    this.room = room;
  }

  /**
   * Empty if the demand must wait.
   *
   * @param room how many units a node may take: no more than {@link Demand#unitsNow}, or the
   *     graph's counts would prune what fits
   */
  public static Optional<Placement> match(
      ResourceGraph graph, Demand demand, ToLongFunction<Node> room) {
    List<Placement.Pick> picks = new Matcher(graph, demand, room).find();
    return picks.isEmpty() ? Optional.empty() : Optional.of(new Placement(demand, picks));
  }

  private List<Placement.Pick> find() {
    if (atMost(graph.cluster()) < demand.wanted()) {
      return List.of();
    }
    if (demand.request().nodes() <= 1) {
      List<Placement.Pick> onOneNode = gather(demand.eligible(), demand.wanted());
      if (!onOneNode.isEmpty() || demand.wanted() == 1) {
        return onOneNode;
      }
    }
    if (graph.racks().size() == 1) {
      List<Placement.Pick> picks = gather(demand.eligible(), 1);
      return units(picks) == demand.wanted() ? picks : List.of();
    }
    return byRacks();
  }

  private List<Placement.Pick> byRacks() {
    List<Subtree> racks =
        graph.racks().stream()
            .filter(rack -> atMost(rack) > 0)
            .sorted(Comparator.comparingLong(this::atMost))
            .toList();
    Map<Subtree, List<Placement.Pick>> offers = new LinkedHashMap<>();
    for (Subtree rack : racks) {
      if (atMost(rack) >= demand.wanted()
          && units(offers.computeIfAbsent(rack, this::offer)) == demand.wanted()) {
        return requireNonNull(offers.get(rack));
      }
    }
    racks.forEach(rack -> offers.computeIfAbsent(rack, this::offer));
    return fromLargest(offers.values());
  }

  /** An upper bound, from a subtree's counts alone. */
  private long atMost(Subtree subtree) {
    if (demand.isExclusive()) {
      return demand.request().nodes() > 0 || subtree.idleNodes() == 0
          ? subtree.idleNodes()
          : demand.wanted();
    }
    long units = subtree.free().holds(demand.unit());
    return demand.request().nodes() > 0 ? Math.min(units, subtree.nodes()) : units;
  }

  private List<Placement.Pick> offer(Subtree rack) {
    BitSet ranks = (BitSet) demand.eligible().clone();
    rack.retainRanks(ranks);
    return gather(ranks, 1);
  }

  /**
   * Takes units from these ranks until the demand is met or they run out. A node with room for
   * fewer than leastEach is skipped.
   */
  private List<Placement.Pick> gather(BitSet ranks, int leastEach) {
    Vacancies vacancies = graph.vacancies();
    List<Placement.Pick> picks = new ArrayList<>();
    int missing = demand.wanted();
    for (BitSet vacant :
        demand.isExclusive()
            ? List.of(vacancies.idle())
            : vacancies.withFreeCores(demand.unit().cores() * leastEach)) {
      for (int rank = nextInBoth(vacant, ranks, 0);
          rank >= 0;
          rank = nextInBoth(vacant, ranks, rank + 1)) {
        Node node = graph.node(rank);
        int units = (int) Math.min(missing, room.applyAsLong(node));
        if (units >= leastEach) {
          picks.add(new Placement.Pick(node, units));
          missing -= units;
          if (missing == 0) {
            return picks;
          }
        }
      }
    }
    return picks;
  }

  private List<Placement.Pick> fromLargest(Collection<List<Placement.Pick>> offers) {
    List<Placement.Pick> picks = new ArrayList<>();
    int missing = demand.wanted();
    for (List<Placement.Pick> offer :
        offers.stream().sorted(Comparator.comparingInt(offered -> -units(offered))).toList()) {
      for (Placement.Pick pick : offer) {
        picks.add(new Placement.Pick(pick.node(), Math.min(missing, pick.units())));
        missing -= pick.units();
        if (missing <= 0) {
          return picks;
        }
      }
    }
    return List.of();
  }

  private static int units(List<Placement.Pick> picks) {
    int sum = 0;
    for (Placement.Pick pick : picks) {
      sum += pick.units();
    }
    return sum;
  }

  private static int nextInBoth(BitSet one, BitSet other, int from) {
    int rank = one.nextSetBit(from);
    while (rank >= 0 && !other.get(rank)) {
      int next = other.nextSetBit(rank);
      rank = next < 0 ? -1 : one.nextSetBit(next);
    }
    return rank;
  }
}
