package dev.daybook.statemachine.resource;

import java.util.BitSet;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The ranks that are up, by how many cores each has free, so that a match visits only candidates.
 */
public final class Vacancies {
  private final NavigableMap<Long, BitSet> byFreeCores = new TreeMap<>();
  private final BitSet idle = new BitSet();

  Vacancies() {}

  /** Sets of ranks with at least so many free cores, the fullest nodes first. Only to be read. */
  public Collection<BitSet> withFreeCores(long least) {
    return byFreeCores.tailMap(least, true).values();
  }

  /** Sets of all the ranks that are up, the emptiest nodes first. Only to be read. */
  public Collection<BitSet> emptiestFirst() {
    return byFreeCores.descendingMap().values();
  }

  /** The ranks that are up and have no job. Only to be read. */
  public BitSet idle() {
    return idle;
  }

  /** Counts a node in (+1) or out (-1). */
  void count(Node node, int change) {
    if (node.state() == NodeState.UP) {
      byFreeCores
          .computeIfAbsent(node.free().cores(), unused -> new BitSet())
          .set(node.rank(), change > 0);
      idle.set(node.rank(), change > 0 && node.isIdle());
    }
  }
}
