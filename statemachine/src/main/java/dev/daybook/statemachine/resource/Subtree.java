package dev.daybook.statemachine.resource;

import java.util.BitSet;

/** The cluster or a rack. Its counts let a match pass over all its nodes at once. */
public final class Subtree implements Vertex {
  private final String name;
  private final BitSet ranks = new BitSet();
  private Capacity total = Capacity.NONE;
  private Capacity free = Capacity.NONE;
  private long allocatedCores;
  private int nodes;
  private int idleNodes;

  Subtree(String name) {
    this.name = name;
  }

  public String name() {
    return name;
  }

  /** How many nodes jobs may ever have: those that are up, drained or down. */
  public int nodes() {
    return nodes;
  }

  /** What those nodes offer. */
  public Capacity total() {
    return total;
  }

  /** What is free on the nodes that are up. */
  public Capacity free() {
    return free;
  }

  /** The cores of those that count that jobs hold, or keep from others. */
  public long allocatedCores() {
    return allocatedCores;
  }

  /** How many nodes are up and have no job. */
  public int idleNodes() {
    return idleNodes;
  }

  /** Leaves in a set of ranks only those of this subtree. */
  public void retainRanks(BitSet candidates) {
    candidates.and(ranks);
  }

  /** Counts a node in (+1) or out (-1). */
  void count(Node node, int change) {
    NodeState state = node.state();
    if (state == NodeState.SHRUNK || state == NodeState.EXCLUDED) {
      return;
    }
    ranks.set(node.rank(), change > 0);
    nodes += change;
    allocatedCores += change * (node.total().cores() - node.free().cores());
    total = total.plus(node.total().times(change));
    if (state == NodeState.UP) {
      free = free.plus(node.free().times(change));
      idleNodes += node.isIdle() ? change : 0;
    }
  }
}
