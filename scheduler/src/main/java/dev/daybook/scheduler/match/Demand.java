package dev.daybook.scheduler.match;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import java.util.BitSet;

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
    if (each > 0) {
      eligible.or(ranks.toBitSet());
      possibleUnits += each * ranks.size();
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

  /** How many units a node takes as it is now, if it is up. */
  public long unitsNow(Node node) {
    if (isExclusive()) {
      return node.isIdle() ? unitsWhenIdle(node) : 0;
    }
    return unitsIn(node.free());
  }

  public long unitsWhenIdle(Node node) {
    Capacity total = node.total();
    return unitsIn(
        isExclusive()
            ? new Capacity(wholeNodeCores(node).size(), total.gpus(), total.memoryBytes())
            : total);
  }

  public long unitsIn(Capacity free) {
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
