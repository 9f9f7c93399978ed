package dev.daybook.scheduler.schedule;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sorted set of the places of one tier. They are kept as numbers in blocks, not as objects in a
 * tree, so a million of them are quick to add and are nothing for the garbage collector to trace.
 */
final class OrderedPositions {
  private static final int BLOCK_PLACES = 128;

  /** A place's priority, seniority and id. */
  private static final int WIDTH = 3;

  private final int tier;

  /** In order, and none is empty. */
  private final List<Block> blocks = new ArrayList<>(1);

  private final class Block {
    long[] numbers;
    int size;

    Block(long[] numbers, int size) {
      this.numbers = numbers;
      this.size = size;
    }

    QueuePosition get(int slot) {
      int at = slot * WIDTH;
      return new QueuePosition(tier, numbers[at], numbers[at + 1], numbers[at + 2]);
    }

    boolean isBehind(int slot, QueuePosition place) {
      return get(slot).isBehind(place);
    }

    /** How many of its places are not behind one. */
    int countUpTo(QueuePosition place) {
      int low = isBehind(size - 1, place) ? 0 : size;
      for (int high = size; low < high; ) {
        int middle = (low + high) >>> 1;
        if (isBehind(middle, place)) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return low;
    }

    boolean hasAt(int slot, QueuePosition place) {
      return slot >= 0 && get(slot).compareTo(place) == 0;
    }

    void insert(int slot, QueuePosition place) {
      if (size * WIDTH == numbers.length) {
        numbers = Arrays.copyOf(numbers, Math.min(2 * size + 1, BLOCK_PLACES) * WIDTH);
      }
      int at = slot * WIDTH;
      System.arraycopy(numbers, at, numbers, at + WIDTH, (size++ - slot) * WIDTH);
      numbers[at] = place.priority();
      numbers[at + 1] = place.seniority();
      numbers[at + 2] = place.id();
    }

    void delete(int slot) {
      System.arraycopy(numbers, (slot + 1) * WIDTH, numbers, slot * WIDTH, (--size - slot) * WIDTH);
      if (size * WIDTH < numbers.length / 4) {
        numbers = Arrays.copyOf(numbers, 2 * size * WIDTH);
      }
    }

    /** Gives up the places from a slot on. */
    Block splitAt(int slot) {
      Block rest = new Block(Arrays.copyOfRange(numbers, slot * WIDTH, size * WIDTH), size - slot);
      size = slot;
      return rest;
    }
  }

  OrderedPositions(QueuePosition first) {
    tier = first.tier();
    blocks.add(new Block(new long[] {first.priority(), first.seniority(), first.id()}, 1));
  }

  /** An empty line is of no further use. */
  boolean isEmpty() {
    return blocks.isEmpty();
  }

  QueuePosition first() {
    return blocks.get(0).get(0);
  }

  void add(QueuePosition place) {
    int index = blockOf(place);
    Block block = blocks.get(index);
    int slot = block.countUpTo(place);
    if (block.hasAt(slot - 1, place)) {
      return;
    }
    if (block.size == BLOCK_PLACES) {
      // Most jobs join at the back. Splitting there leaves full blocks behind.
      int kept = slot == BLOCK_PLACES && index == blocks.size() - 1 ? slot : BLOCK_PLACES / 2;
      blocks.add(index + 1, block.splitAt(kept));
      if (slot >= kept) {
        block = blocks.get(index + 1);
        slot -= kept;
      }
    }
    block.insert(slot, place);
  }

  /** Returns whether it was there. */
  boolean remove(QueuePosition place) {
    int index = blockOf(place);
    Block block = blocks.get(index);
    int slot = block.countUpTo(place) - 1;
    if (!block.hasAt(slot, place)) {
      return false;
    }
    block.delete(slot);
    if (block.size == 0) {
      blocks.remove(index);
    }
    return true;
  }

  /** The first place that is behind one, which need not be in the line. */
  @Nullable QueuePosition behind(QueuePosition place) {
    int index = blockOf(place);
    Block block = blocks.get(index);
    int slot = block.countUpTo(place);
    if (slot < block.size) {
      return block.get(slot);
    }
    return index + 1 < blocks.size() ? blocks.get(index + 1).get(0) : null;
  }

  /** The last block that does not begin behind a place, or else the first. */
  private int blockOf(QueuePosition place) {
    int high = blocks.size() - 1;
    int low = blocks.get(high).isBehind(0, place) ? 0 : high;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (blocks.get(middle).isBehind(0, place)) {
        high = middle - 1;
      } else {
        low = middle;
      }
    }
    return low;
  }
}
