package dev.daybook.statemachine.resource;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The ranks that are up, by how many cores each has free, so that a match visits only candidates.
 */
public final class Vacancies {
  /** Nodes with very many cores would leave a level for each, which every match passes through. */
  private static final int LEVELS_BEFORE_PRUNING = 64;

  /** The numbers of free cores that some node has, or had lately, in increasing order. */
  private long[] levels = {};

  private final List<BitSet> byLevel = new ArrayList<>();
  private final BitSet idle = new BitSet();

  Vacancies() {}

  /** Sets of ranks with at least so many free cores, the fullest nodes first. Only to be read. */
  public List<BitSet> withFreeCores(long least) {
    int level = Arrays.binarySearch(levels, least);
    return byLevel.subList(level < 0 ? -level - 1 : level, levels.length);
  }

  /** Sets of all the ranks that are up, the emptiest nodes first. Only to be read. */
  public List<BitSet> emptiestFirst() {
    List<BitSet> sets = new ArrayList<>(byLevel);
    Collections.reverse(sets);
    return sets;
  }

  /** The ranks that are up and have no job. Only to be read. */
  public BitSet idle() {
    return idle;
  }

  /** Counts a node in (+1) or out (-1). */
  void count(Node node, int change) {
    if (node.state() == NodeState.UP) {
      withExactly(node.free().cores()).set(node.rank(), change > 0);
      if (node.isIdle()) {
        idle.set(node.rank(), change > 0);
      }
    }
  }

  private BitSet withExactly(long freeCores) {
    int level = Arrays.binarySearch(levels, freeCores);
    if (level < 0 && levels.length >= LEVELS_BEFORE_PRUNING) {
      removeEmptyLevels();
      level = Arrays.binarySearch(levels, freeCores);
    }
    return byLevel.get(level < 0 ? addLevel(-level - 1, freeCores) : level);
  }

  private void removeEmptyLevels() {
    levels =
        IntStream.range(0, levels.length)
            .filter(level -> !byLevel.get(level).isEmpty())
            .mapToLong(level -> levels[level])
            .toArray();
    byLevel.removeIf(BitSet::isEmpty);
  }

  private int addLevel(int level, long freeCores) {
    levels = Arrays.copyOf(levels, levels.length + 1);
    System.arraycopy(levels, level, levels, level + 1, byLevel.size() - level);
    levels[level] = freeCores;
    byLevel.add(level, new BitSet());
    return level;
  }
}
