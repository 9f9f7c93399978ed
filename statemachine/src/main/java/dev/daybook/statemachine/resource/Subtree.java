package dev.daybook.statemachine.resource;

import java.util.BitSet;

/** The cluster or a rack. Its counts let a match pass over all its nodes at once. */
public final class Subtree implements Vertex {
  private final String name;
  private final BitSet ranks = new BitSet();
  private Capacity total = Capacity.NONE;
  private long freeCores;
  private long freeGpus;
  private long freeMemoryBytes;
  private long allocatedCores;
  private int nodes;
  private int idleNodes;

  Subtree(String name) {
    this.name = name;
  }

  String name() {
    return name;
  }

  /** How many nodes jobs may ever have: those that are up, drained or down. */
  public int nodes() {
    return nodes;
  }

  /** What the nodes that {@link #nodes} counts offer together. */
  public Capacity total() {
    return total;
  }

  /** What is free on the nodes that are up. */
  public Capacity free() {
    return new Capacity(freeCores, freeGpus, freeMemoryBytes);
  }

  /** The cores of those nodes that jobs hold, or keep from other jobs. */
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
    if (node.state() != NodeState.EXCLUDED) {
      ranks.set(node.rank(), change > 0);
      nodes += change;
      total = total.plus(node.total().times(change));
    }
  }

  /** Counts in or out what jobs hold of a node, which changes far more often. */
  void countUse(Node node, int change) {
    Capacity free = node.free();
    if (node.state() != NodeState.EXCLUDED) {
      allocatedCores += change * (node.total().cores() - free.cores());
    }
    if (node.state() == NodeState.UP) {
      freeCores += change * free.cores();
      freeGpus += change * free.gpus();
      freeMemoryBytes += change * free.memoryBytes();
      idleNodes += node.isIdle() ? change : 0;
    }
  }
}
