package dev.daybook.scheduler.match;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Which nodes a demand goes on, and how many of its units on each. */
public record Placement(Demand demand, List<Pick> picks) {
  private static final Comparator<ResourceSet.Share> BY_RANK =
      Comparator.comparingInt(ResourceSet.Share::rank);

  public record Pick(Node node, int units) {}

  /** Fills nodes in the order given, each as far as it has room. Empty if they are not enough. */
  public static Optional<Placement> fill(
      Demand demand, Iterator<Node> nodes, ToLongFunction<Node> room) {
    List<Pick> picks = new ArrayList<>();
    int missing = demand.wanted();
    while (missing > 0 && nodes.hasNext()) {
      Node node = nodes.next();
      int taken = (int) Math.min(missing, room.applyAsLong(node));
      if (taken > 0) {
        picks.add(new Pick(node, taken));
        missing -= taken;
      }
    }
    return missing == 0 ? Optional.of(new Placement(demand, picks)) : Optional.empty();
  }

  /** The cores and GPUs that the job would have. */
  public Capacity size() {
    return demand.isExclusive()
        ? picks.stream()
            .map(pick -> demand.wholeNode(pick.node))
            .reduce(Capacity.NONE, Capacity::plus)
        : demand.leastGrant();
  }

  /** Chooses the exact cores and GPUs, from those that each node has vacant. */
  public ResourceSet grant(Timestamp start, Duration limit, Function<Node, Vacancy> vacancies) {
    var shares = new ResourceSet.Share[picks.size()];
    boolean hasProperties = false;
    for (int i = 0; i < shares.length; i++) {
      Pick pick = picks.get(i);
      shares[i] = share(pick, vacancies.apply(pick.node));
      hasProperties |= !pick.node.traits().properties().isEmpty();
    }
    if (shares.length > 1) {
      Arrays.sort(shares, BY_RANK);
    }
    int slots = Math.toIntExact(demand.request().totalSlots());
    return new ResourceSet(
        List.of(shares),
        slots,
        hasProperties ? properties() : Map.of(),
        start,
        limit.isZero() ? Timestamp.NEVER : start.plus(limit));
  }

  private Map<String, IdSet> properties() {
    Map<String, BitSet> holders = new HashMap<>();
    for (Pick pick : picks) {
      for (String property : pick.node.traits().properties()) {
        // RFC 20: a leading "+" marks a property of the instance, which a job's R leaves out.
        if (!property.startsWith("+")) {
          holders.computeIfAbsent(property, unused -> new BitSet()).set(pick.node.rank());
        }
      }
    }
    Map<String, IdSet> properties = new HashMap<>();
    holders.forEach((property, ranks) -> properties.put(property, IdSet.from(ranks)));
    return properties;
  }

  private ResourceSet.Share share(Pick pick, Vacancy vacancy) {
    Node node = pick.node;
    Capacity amount = demand.unit().times(pick.units);
    IdSet cores =
        demand.isExclusive()
            ? demand.wholeNodeCores(node)
            : vacancy.cores().take((int) amount.cores());
    IdSet gpus = demand.isExclusive() ? vacancy.gpus() : vacancy.gpus().take((int) amount.gpus());
    return new ResourceSet.Share(node.rank(), node.name(), cores, gpus, amount.memoryBytes());
  }
}
