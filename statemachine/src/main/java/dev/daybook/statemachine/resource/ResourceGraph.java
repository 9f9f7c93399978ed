package dev.daybook.statemachine.resource;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.NodeNames;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Occupancy;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The containment graph of one inventory, with what is allocated in it. Every change touches only
 * the nodes concerned and the counts above them.
 */
public final class ResourceGraph implements Constraint.Nodes {
  private final Containment containment;
  private final Vacancies vacancies = new Vacancies();
  private Inventory inventory;

  /**
   * Statuses by host name. Hosts that the inventory has lost keep theirs, in case they come back.
   */
  private final Map<String, NodeStatus> statuses;

  private final Map<String, Node> byName = new HashMap<>();
  private final Map<String, List<Node>> bySharedHost = new HashMap<>();
  private final @Nullable Node[] byRank;
  private final List<Node> nodes = new ArrayList<>();
  private final Map<NodeState, BitSet> byState = new EnumMap<>(NodeState.class);
  private Map<String, IdSet> byProperty;
  private final IdSet ranks;

  public ResourceGraph(Inventory inventory, Map<String, NodeStatus> statuses) {
    ResourceSet everything = inventory.toResourceSet();
    this.inventory = inventory;
    this.statuses = new HashMap<>(statuses);
    this.byProperty = everything.properties();
    this.ranks = everything.ranks();
    this.byRank = new Node[ranks.isEmpty() ? 0 : ranks.last() + 1];
    this.containment = new Containment(byRank.length);
    for (Inventory.Host host : inventory.hosts()) {
      Node node = new Node(host, statuses.getOrDefault(host.name(), NodeStatus.HEALTHY));
      nodes.add(node);
      byName.put(host.name(), node);
      if (!NodeNames.hostOf(host.name()).equals(host.name())) {
        bySharedHost
            .computeIfAbsent(NodeNames.hostOf(host.name()), unused -> new ArrayList<>())
            .add(node);
      }
      byRank[host.rank()] = node;
      connect(node);
      count(node, +1);
    }
  }

  public Inventory inventory() {
    return inventory;
  }

  /** The hosts that are drained, down or shrunk, as they are now. */
  public Map<String, NodeStatus> statuses() {
    return Map.copyOf(statuses);
  }

  public Subtree cluster() {
    return containment.cluster();
  }

  /** The racks that have a node in the graph, by name. */
  public List<Subtree> racks() {
    return containment.racks();
  }

  Containment containment() {
    return containment;
  }

  public Vacancies vacancies() {
    return vacancies;
  }

  /** Every node of the inventory in rank order, shrunk ones too. */
  public List<Node> nodes() {
    return Collections.unmodifiableList(nodes);
  }

  /** The node with a rank that is in {@link #all}. */
  public Node node(int rank) {
    return requireNonNull(byRank[rank]);
  }

  public @Nullable Node find(String host) {
    return byName.get(host);
  }

  /** By host name, since ranks may have changed since the allocation, and hosts may have gone. */
  public @Nullable Node find(ResourceSet.Share share) {
    Node atRank = share.rank() < byRank.length ? byRank[share.rank()] : null;
    return atRank != null && atRank.name().equals(share.host()) ? atRank : find(share.host());
  }

  public boolean isInGraph(Node node) {
    return containment.has(node);
  }

  public IdSet ranksIn(NodeState state) {
    return IdSet.from(stateSet(state));
  }

  public String nodelist(IdSet which) {
    return Hostlist.compress(which.stream().mapToObj(rank -> node(rank).name()).toList());
  }

  @Override
  public IdSet all() {
    return ranks;
  }

  @Override
  public IdSet withProperty(String name) {
    return byProperty.getOrDefault(name, IdSet.EMPTY);
  }

  @Override
  public IdSet named(List<String> hosts) {
    return IdSet.of(hosts.stream().flatMap(this::nodesNamed).mapToInt(Node::rank).toArray());
  }

  private Stream<Node> nodesNamed(String name) {
    Node node = byName.get(name);
    return node != null ? Stream.of(node) : bySharedHost.getOrDefault(name, List.of()).stream();
  }

  /** The properties that some node has. */
  public Set<String> properties() {
    return byProperty.keySet();
  }

  /** In place, since the scheduler's plans refer to this graph and its nodes. */
  public void apply(ClusterEvent.PropertyChange change) {
    requireRanks(change, change.ranks());
    inventory = inventory.after(change);
    inventory.hosts().forEach(host -> node(host.rank()).setHost(host));
    byProperty = inventory.toResourceSet().properties();
  }

  private void requireRanks(ClusterEvent event, IdSet named) {
    if (!ranks.containsAll(named)) {
      throw new IllegalEventException(
          event.eventName() + " names ranks outside the inventory: " + named.minus(ranks));
    }
  }

  public void apply(Timestamp time, ClusterEvent.NodeChange change) {
    requireRanks(change, change.ranks());
    for (int rank : change.ranks().stream().toArray()) {
      Node node = node(rank);
      NodeStatus status = node.status().after(time, change);
      count(node, -1);
      node.setStatus(status);
      connect(node);
      count(node, +1);
      if (status.equals(NodeStatus.HEALTHY)) {
        statuses.remove(node.name());
      } else {
        statuses.put(node.name(), status);
      }
    }
  }

  /**
   * Whether all of it is free, memory too, on those of its nodes that still exist, and they pass a
   * test.
   */
  public boolean hasRoomFor(Occupancy occupancy, Predicate<Node> test) {
    return occupancy.shares().stream()
        .allMatch(
            share -> {
              Node node = find(share);
              return node == null
                  || (test.test(node)
                      && node.canGive(share, occupancy.exclusive())
                      && node.free().memoryBytes()
                          >= Math.min(share.memoryBytes(), node.total().memoryBytes()));
            });
  }

  /**
   * Replaces what a job, or else housekeeping, takes up. No core or GPU is ever given twice: that
   * is checked in production too, and changes nothing when it fails.
   */
  public void move(@Nullable JobId job, @Nullable Occupancy from, @Nullable Occupancy to) {
    if (from != null) {
      giveBack(job, from);
    }
    Node contested = to == null ? null : contested(to);
    if (contested != null) {
      move(job, null, from);
      throw new IllegalEventException(
          (job == null ? "housekeeping" : "job " + job)
              + " is given part of "
              + contested
              + " that one of "
              + contested.jobs()
              + " holds");
    }
    if (to != null) {
      take(job, to);
    }
  }

  private @Nullable Node contested(Occupancy wanted) {
    for (ResourceSet.Share share : wanted.shares()) {
      Node node = find(share);
      if (node != null && !node.canGive(share, wanted.exclusive())) {
        return node;
      }
    }
    return null;
  }

  private void take(@Nullable JobId job, Occupancy occupancy) {
    for (ResourceSet.Share share : occupancy.shares()) {
      Node node = find(share);
      if (node != null) {
        countUse(node, -1);
        node.take(job, share, occupancy.exclusive());
        countUse(node, +1);
      }
    }
  }

  private void giveBack(@Nullable JobId job, Occupancy occupancy) {
    for (ResourceSet.Share share : occupancy.shares()) {
      Node node = find(share);
      if (node != null) {
        countUse(node, -1);
        node.giveBack(job, share, occupancy.exclusive());
        countUse(node, +1);
      }
    }
  }

  private void countUse(Node node, int change) {
    for (Subtree subtree : containment.above(node)) {
      subtree.countUse(node, change);
    }
    vacancies.count(node, change);
  }

  private void count(Node node, int change) {
    for (Subtree subtree : containment.above(node)) {
      subtree.count(node, change);
    }
    countUse(node, change);
    stateSet(node.state()).set(node.rank(), change > 0);
  }

  private BitSet stateSet(NodeState state) {
    return byState.computeIfAbsent(state, unused -> new BitSet());
  }

  private void connect(Node node) {
    if (node.state() == NodeState.SHRUNK) {
      containment.remove(node);
    } else {
      containment.add(node);
    }
  }
}
