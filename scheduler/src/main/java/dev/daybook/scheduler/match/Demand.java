package dev.daybook.scheduler.match;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import java.util.BitSet;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A request, measured against the nodes that it could ever have. It is counted in units: whole sets
 * of slots if it names a number of nodes, one to a node; otherwise single slots.
 */
public final class Demand {
  private final Request request;
  private final boolean exclusiveSystemCores;
  private final Capacity unit;
  private final BitSet eligible = new BitSet();
  private long possibleUnits;

  /** How many of those nodes hold so many units each. */
  private final NavigableMap<Long, Long> nodesByUnits = new TreeMap<>();

  /**
   * The least and the most of each resource that one of those nodes has, when it is taken whole.
   */
  private Capacity smallestNode = new Capacity(Long.MAX_VALUE, Long.MAX_VALUE, 0);

  private Capacity largestNode = Capacity.NONE;

  Demand(Request request, boolean exclusiveSystemCores) {
    this.request = request;
    this.exclusiveSystemCores = exclusiveSystemCores;
    Capacity slot =
        new Capacity(request.coresPerSlot(), request.gpusPerSlot(), request.memoryPerSlot());
    this.unit = request.nodes() > 0 ? slot.times(request.slots()) : slot;
  }

  /** Counts in nodes that are all like one sample. */
  void offer(Node sample, IdSet ranks) {
    long each = unitsWhenIdle(sample);
    if (each > 0 && !ranks.isEmpty()) {
      eligible.or(ranks.toBitSet());
      possibleUnits += each * ranks.size();
      nodesByUnits.merge(each, (long) ranks.size(), Long::sum);
      Capacity whole = wholeNode(sample);
      smallestNode =
          new Capacity(
              Math.min(smallestNode.cores(), whole.cores()),
              Math.min(smallestNode.gpus(), whole.gpus()),
              0);
      largestNode =
          new Capacity(
              Math.max(largestNode.cores(), whole.cores()),
              Math.max(largestNode.gpus(), whole.gpus()),
              0);
    }
  }

  public Request request() {
    return request;
  }

  public boolean isExclusive() {
    return request.exclusive();
  }

  public Capacity unit() {
    return unit;
  }

  public int wanted() {
    return request.nodes() > 0 ? request.nodes() : request.slots();
  }

  /** The ranks that could hold a unit, were they idle and up. Only to be read. */
  public BitSet eligible() {
    return eligible;
  }

  long possibleUnits() {
    return possibleUnits;
  }

  /** The fewest nodes that could hold it. Only if it can fit at all. */
  public long leastNodes() {
    return -Math.floorDiv(-wanted(), nodesByUnits.lastKey());
  }

  /** The least cores and GPUs that it could be given. Only if it can fit at all. */
  public Capacity leastGrant() {
    return isExclusive() ? smallestNode.times(leastNodes()) : unit.times(wanted());
  }

  public Capacity mostGrant() {
    return (isExclusive() ? largestNode : unit).times(wanted());
  }

  /** The cores and GPUs that come with a whole node. */
  public Capacity wholeNode(Node node) {
    return new Capacity(wholeNodeCores(node).size(), node.total().gpus(), 0);
  }

  /** Whether so many nodes are enough, if each takes at least an even share. */
  public boolean fitsWithin(long nodes) {
    if (nodes == 0 || nodes >= wanted()) {
      return nodes > 0;
    }
    long share = -Math.floorDiv(-wanted(), nodes);
    return nodesByUnits.tailMap(share, true).entrySet().stream()
            .mapToLong(alike -> alike.getKey() * alike.getValue())
            .sum()
        >= wanted();
  }

  /** How many units a node takes as it is now, if it is up. */
  public long unitsNow(Node node) {
    return unitsIn(node, node.free(), node.isIdle());
  }

  public long unitsIn(Node node, Vacancy vacancy) {
    return unitsIn(node, vacancy.capacity(), vacancy.whole());
  }

  /** How many units go in what is free of a node, given whether all its cores are. */
  public long unitsIn(Node node, Capacity free, boolean whole) {
    if (!isExclusive()) {
      return unitsIn(free);
    }
    return whole
        ? unitsIn(new Capacity(wholeNodeCores(node).size(), free.gpus(), free.memoryBytes()))
        : 0;
  }

  private long unitsWhenIdle(Node node) {
    return unitsIn(node, node.total(), true);
  }

  private long unitsIn(Capacity free) {
    long count = free.holds(unit);
    return request.nodes() > 0 ? Math.min(count, 1) : count;
  }

  /** The cores that come with a whole node. The system keeps its own first, then the highest. */
  IdSet wholeNodeCores(Node node) {
    IdSet all = node.traits().cores();
    IdSet system = node.traits().systemCores();
    if (request.systemCores() < 0) {
      return exclusiveSystemCores ? all : all.minus(system);
    }
    IdSet rest = all.minus(system.take(Math.min(system.size(), request.systemCores())));
    return rest.take(Math.max(0, all.size() - request.systemCores()));
  }
}
