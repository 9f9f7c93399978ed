package dev.daybook.scheduler.match;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Which nodes a demand goes on, and how many of its units on each. */
public record Placement(Demand demand, List<Pick> picks) {
  public record Pick(Node node, int units) {}

  /** Chooses the exact cores and GPUs, from those that are free now. */
  public ResourceSet grant(Timestamp start, Duration limit) {
    List<ResourceSet.Share> shares = new ArrayList<>();
    Map<String, BitSet> holders = new TreeMap<>();
    for (Pick pick : picks) {
      shares.add(share(pick));
      for (String property : pick.node.traits().properties()) {
        // RFC 20: a leading "+" marks a property of the instance, which a job's R leaves out.
        if (!property.startsWith("+")) {
          holders.computeIfAbsent(property, unused -> new BitSet()).set(pick.node.rank());
        }
      }
    }
    shares.sort(Comparator.comparingInt(ResourceSet.Share::rank));
    Map<String, IdSet> properties = new TreeMap<>();
    holders.forEach((property, ranks) -> properties.put(property, IdSet.from(ranks)));
    int slots = Math.toIntExact(demand.request().totalSlots());
    return new ResourceSet(
        shares, slots, properties, start, limit.isZero() ? Timestamp.NEVER : start.plus(limit));
  }

  private ResourceSet.Share share(Pick pick) {
    Node node = pick.node;
    Capacity amount = demand.unit().times(pick.units);
    IdSet cores =
        demand.isExclusive()
            ? demand.wholeNodeCores(node)
            : node.freeCores().take((int) amount.cores());
    IdSet gpus = demand.isExclusive() ? node.freeGpus() : node.freeGpus().take((int) amount.gpus());
    return new ResourceSet.Share(node.rank(), node.name(), cores, gpus, amount.memoryBytes());
  }
}
