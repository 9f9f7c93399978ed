package dev.daybook.statemachine.event;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The nodes that the cluster is made of, in rank order. A node's identity is its host name. */
public record Inventory(List<Host> hosts) {
  public static final Inventory EMPTY = new Inventory(List.of());

  public record Host(int rank, String name, Traits traits) {}

  /**
   * All that is known of a node but its name, so that like nodes share one value.
   *
   * @param cores every core, the system's included
   * @param memoryBytes 0 if unknown
   * @param rack empty if unknown
   * @param excluded whether the configuration keeps jobs off it
   */
  public record Traits(
      IdSet cores,
      IdSet systemCores,
      IdSet gpus,
      long memoryBytes,
      String rack,
      List<String> properties,
      boolean excluded) {}

  public ResourceSet toResourceSet() {
    List<ResourceSet.Share> shares = new ArrayList<>();
    Map<String, BitSet> holders = new HashMap<>();
    for (Host host : hosts) {
      Traits traits = host.traits();
      shares.add(new ResourceSet.Share(host.rank(), host.name(), traits.cores(), traits.gpus(), 0));
      for (String property : traits.properties()) {
        holders.computeIfAbsent(property, unused -> new BitSet()).set(host.rank());
      }
    }
    Map<String, IdSet> properties = new TreeMap<>();
    holders.forEach((property, ranks) -> properties.put(property, IdSet.from(ranks)));
    return new ResourceSet(shares, 0, properties, Timestamp.EPOCH, Timestamp.NEVER);
  }
}
