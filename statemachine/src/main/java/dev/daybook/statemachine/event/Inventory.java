package dev.daybook.statemachine.event;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.NodeNames;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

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
      boolean excluded) {
    private Traits after(ClusterEvent.PropertyChange change) {
      SortedSet<String> names = new TreeSet<>(properties);
      if (change.type() == ClusterEventType.PROPERTY_ADD) {
        names.add(change.property());
      } else {
        names.remove(change.property());
      }
      return new Traits(cores, systemCores, gpus, memoryBytes, rack, List.copyOf(names), excluded);
    }
  }

  /** The nodes of one of Flux's resource sets, named as {@link NodeNames} says. */
  public static Inventory of(ResourceSet resources, IdSet excluded) {
    Map<String, Long> brokers =
        resources.shares().stream()
            .collect(Collectors.groupingBy(ResourceSet.Share::host, Collectors.counting()));
    Map<Integer, List<String>> properties = new HashMap<>();
    IdSet ranks = resources.ranks();
    resources
        .properties()
        .forEach(
            (name, holders) ->
                holders.intersect(ranks).stream()
                    .forEach(
                        rank ->
                            properties
                                .computeIfAbsent(rank, unused -> new ArrayList<>())
                                .add(name)));
    Map<Traits, Traits> alike = new HashMap<>();
    List<Host> hosts = new ArrayList<>();
    for (ResourceSet.Share share : resources.shares()) {
      int rank = share.rank();
      Traits traits =
          new Traits(
              share.cores(),
              IdSet.EMPTY,
              share.gpus(),
              0,
              "",
              List.copyOf(properties.getOrDefault(rank, List.of())),
              excluded.contains(rank));
      boolean shared = brokers.getOrDefault(share.host(), 0L) > 1;
      hosts.add(
          new Host(
              rank,
              shared ? NodeNames.onSharedHost(share.host(), rank) : share.host(),
              alike.computeIfAbsent(traits, first -> first)));
    }
    return new Inventory(List.copyOf(hosts));
  }

  /** An R that Flux wrote, with each host that is one of these nodes under the node's name. */
  public ResourceSet named(ResourceSet resources) {
    List<ResourceSet.Share> shares = new ArrayList<>();
    for (ResourceSet.Share share : resources.shares()) {
      String name = share.rank() < hosts.size() ? hosts.get(share.rank()).name() : share.host();
      boolean isSame = name.equals(NodeNames.onSharedHost(share.host(), share.rank()));
      shares.add(
          isSame
              ? new ResourceSet.Share(
                  share.rank(), name, share.cores(), share.gpus(), share.memoryBytes())
              : share);
    }
    return new ResourceSet(
        shares,
        resources.slots(),
        resources.properties(),
        resources.start(),
        resources.expiration());
  }

  /** Whether these stand in for nodes whose cores Flux has yet to discover. */
  public boolean isUndiscovered() {
    return !hosts.isEmpty() && hosts.stream().allMatch(host -> host.traits().cores().isEmpty());
  }

  /** The same nodes, once some have gained or lost a property. */
  public Inventory after(ClusterEvent.PropertyChange change) {
    Map<Traits, Traits> changed = new HashMap<>();
    return new Inventory(
        hosts.stream()
            .map(
                host ->
                    change.ranks().contains(host.rank())
                        ? new Host(
                            host.rank(),
                            host.name(),
                            changed.computeIfAbsent(host.traits(), old -> old.after(change)))
                        : host)
            .toList());
  }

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
