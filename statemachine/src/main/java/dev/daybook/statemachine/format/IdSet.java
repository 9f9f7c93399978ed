package dev.daybook.statemachine.format;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A set of ranks, cores or GPUs (RFC 22). It costs by its ranges, however many ids they hold. */
public final class IdSet {
  public static final IdSet EMPTY = new IdSet(new int[0]);

  /** One short of the largest int, so that every size and every range's end is an int. */
  private static final int MAX_ID = Integer.MAX_VALUE - 1;

  // Where an id may be when two sets are combined: only in this, only in the other, or in both.
  private static final int MINE = 1;
  private static final int THEIRS = 2;
  private static final int BOTH = 4;

  /** Strictly increasing: the first id of each range, then the id after its last. */
  private final int[] edges;

  private final int size;

  private IdSet(int[] edges) {
    this.edges = edges;
    int total = 0;
    for (int i = 0; i < edges.length; i += 2) {
      total += edges[i + 1] - edges[i];
    }
    this.size = total;
  }

  /** Reads increasing ids and ranges such as {@code 0-3,5}, with or without brackets. */
  public static IdSet parse(String text) {
    boolean bracketed = text.startsWith("[") && text.endsWith("]");
    int end = text.length() - (bracketed ? 1 : 0);
    int from = bracketed ? 1 : 0;
    if (from == end) {
      return EMPTY;
    }
    Builder ids = new Builder();
    int previous = -1;
    while (from <= end) {
      int comma = find(text, ',', from, end);
      int dash = find(text, '-', from, comma);
      int first = parseId(text, from, dash);
      int last = dash == comma ? first : parseId(text, dash + 1, comma);
      if (first <= previous || (dash != comma && last <= first)) {
        throw FormatException.expected("an idset in increasing order, such as 0-3,5", text);
      }
      ids.add(first, last);
      previous = last;
      from = comma + 1;
    }
    return ids.build();
  }

  private static int find(String text, char wanted, int from, int end) {
    int at = from;
    while (at < end && text.charAt(at) != wanted) {
      at++;
    }
    return at;
  }

  private static int parseId(String text, int from, int to) {
    long id = Digits.parse(text, from, to);
    if (id < 0 || (to - from > 1 && text.charAt(from) == '0')) {
      throw FormatException.expected("an idset such as 0-3,5", text);
    }
    if (id > MAX_ID) {
      throw FormatException.expected("an idset of ids up to " + MAX_ID, text);
    }
    return (int) id;
  }

  /** The ids, given in any order. */
  public static IdSet of(int... ids) {
    int[] sorted = ids.clone();
    Arrays.sort(sorted);
    Builder set = new Builder();
    for (int i = 0; i < sorted.length; i++) {
      if (i == 0 || sorted[i] != sorted[i - 1]) {
        set.add(sorted[i], sorted[i]);
      }
    }
    return set.build();
  }

  /** Both ends are included; it is empty if {@code last} is less than {@code first}. */
  public static IdSet range(int first, int last) {
    return last < first ? EMPTY : ofRanges(new int[] {first, last});
  }

  /** The ranges must increase and not overlap. */
  public static IdSet ofRanges(int[] firstLastPairs) {
    if (firstLastPairs.length % 2 != 0) {
      throw new FormatException("an idset's last range has no end");
    }
    Builder set = new Builder();
    for (int i = 0; i < firstLastPairs.length; i += 2) {
      set.add(firstLastPairs[i], firstLastPairs[i + 1]);
    }
    return set.build();
  }

  public static IdSet from(BitSet bits) {
    Builder set = new Builder();
    for (int first = bits.nextSetBit(0); first >= 0; ) {
      int end = bits.nextClearBit(first);
      set.add(first, end - 1);
      first = bits.nextSetBit(end);
    }
    return set.build();
  }

  /**
   * The result has a bit for every id up to {@link #last}, so check the size of a user's set first.
   */
  public BitSet toBitSet() {
    BitSet bits = new BitSet();
    for (int i = 0; i < edges.length; i += 2) {
      bits.set(edges[i], edges[i + 1]);
    }
    return bits;
  }

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public boolean contains(int id) {
    return edgesUpTo(id) % 2 == 1;
  }

  public boolean containsAll(IdSet other) {
    for (int i = 0; i < other.edges.length; i += 2) {
      int next = edgesUpTo(other.edges[i]);
      if (next % 2 == 0 || edges[next] < other.edges[i + 1]) {
        return false;
      }
    }
    return true;
  }

  public boolean intersects(IdSet other) {
    if (isEmpty() || other.isEmpty()) {
      return false;
    }
    if (other.edges.length > edges.length) {
      return other.intersects(this);
    }
    for (int i = 0; i < other.edges.length; i += 2) {
      int next = edgesUpTo(other.edges[i]);
      if (next % 2 == 1 || (next < edges.length && edges[next] < other.edges[i + 1])) {
        return true;
      }
    }
    return false;
  }

  private int edgesUpTo(int id) {
    return Math.abs(Arrays.binarySearch(edges, id) + 1);
  }

  /** The lowest id of a set that is not empty. */
  public int first() {
    return rangeFirst(0);
  }

  /** The highest id of a set that is not empty. */
  public int last() {
    return rangeLast(rangeCount() - 1);
  }

  /** The lowest {@code n} ids, or all if there are fewer. */
  public IdSet take(int n) {
    if (n >= size) {
      return this;
    }
    Builder set = new Builder();
    for (int i = 0, wanted = n; wanted > 0; i += 2) {
      int taken = Math.min(wanted, edges[i + 1] - edges[i]);
      set.add(edges[i], edges[i] + taken - 1);
      wanted -= taken;
    }
    return set.build();
  }

  public IdSet union(IdSet other) {
    return isEmpty() ? other : other.isEmpty() ? this : combine(other, MINE | THEIRS | BOTH);
  }

  public IdSet minus(IdSet other) {
    return other.isEmpty() ? this : equals(other) ? EMPTY : combine(other, MINE);
  }

  public IdSet intersect(IdSet other) {
    return combine(other, BOTH);
  }

  /** Sweeps both sets' edges. Having passed an odd number of a set's edges means being in it. */
  private IdSet combine(IdSet other, int keep) {
    int[] result = new int[edges.length + other.edges.length];
    int count = 0;
    for (int i = 0, j = 0; i + j < result.length; ) {
      long mine = i < edges.length ? edges[i] : Long.MAX_VALUE;
      long theirs = j < other.edges.length ? other.edges[j] : Long.MAX_VALUE;
      i += mine <= theirs ? 1 : 0;
      j += theirs <= mine ? 1 : 0;
      int here = i % 2 == 1 ? (j % 2 == 1 ? BOTH : MINE) : (j % 2 == 1 ? THEIRS : 0);
      if (((keep & here) != 0) != (count % 2 == 1)) {
        result[count++] = (int) Math.min(mine, theirs);
      }
    }
    return count == 0 ? EMPTY : new IdSet(Arrays.copyOf(result, count));
  }

  public IntStream stream() {
    if (rangeCount() == 1) {
      return IntStream.range(edges[0], edges[1]);
    }
    return IntStream.range(0, rangeCount())
        .flatMap(i -> IntStream.rangeClosed(rangeFirst(i), rangeLast(i)));
  }

  public int rangeCount() {
    return edges.length / 2;
  }

  public int rangeFirst(int index) {
    return edges[2 * index];
  }

  public int rangeLast(int index) {
    return edges[2 * index + 1] - 1;
  }

  /** In brackets if there are several ids. */
  public String toBracketed() {
    return size > 1 ? "[" + this + "]" : toString();
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < rangeCount(); i++) {
      text.append(i == 0 ? "" : ",").append(rangeFirst(i));
      if (rangeLast(i) > rangeFirst(i)) {
        text.append('-').append(rangeLast(i));
      }
    }
    return text.toString();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof IdSet set && size == set.size && Arrays.equals(edges, set.edges));
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(edges);
  }

  /** Gathers increasing ranges, and joins those that touch. */
  static final class Builder {
    private int[] edges = new int[2];
    private int count;

    void add(int first, int last) {
      int end = count == 0 ? 0 : edges[count - 1];
      if (first < end || last < first || last > MAX_ID) {
        throw FormatException.expected("increasing ids from 0 to " + MAX_ID, first + "-" + last);
      }
      if (count == 0 || first > end) {
        if (count == edges.length) {
          edges = Arrays.copyOf(edges, 2 * count);
        }
        edges[count] = first;
        count += 2;
      }
      edges[count - 1] = last + 1;
    }

    /** Nothing may be added afterwards. */
    IdSet build() {
      return count == 0
          ? EMPTY
          : new IdSet(count == edges.length ? edges : Arrays.copyOf(edges, count));
    }
  }
}
