package dev.daybook.scheduler.core;

import dev.daybook.statemachine.format.Timestamp;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/** At most one time for each key, earliest first, and in the order set among equals. */
public final class Deadlines<K> {
  private record Deadline<K>(Timestamp time, long order, K key) {}

  private final Ledger ledger;
  private final Map<K, Deadline<K>> byKey = new HashMap<>();
  private final NavigableSet<Deadline<K>> byTime =
      new TreeSet<>(
          Comparator.<Deadline<K>, Timestamp>comparing(Deadline::time)
              .thenComparingLong(Deadline::order));
  private long nextOrder;

  public Deadlines(Ledger ledger) {
    this.ledger = ledger;
  }

  public void set(K key, Timestamp time) {
    clear(key);
    if (!time.equals(Timestamp.NEVER)) {
      Deadline<K> deadline = new Deadline<>(time, nextOrder++, key);
      byKey.put(key, deadline);
      byTime.add(deadline);
    }
  }

  public void clear(K key) {
    Deadline<K> deadline = byKey.remove(key);
    if (deadline != null) {
      byTime.remove(deadline);
    }
  }

  public Timestamp earliest() {
    return byTime.isEmpty() ? Timestamp.NEVER : byTime.first().time;
  }

  /** Removes and handles those that have come by a time, until the record is full. */
  public void drain(Timestamp now, Consumer<K> handler) {
    while (!earliest().isAfter(now) && !ledger.isFull()) {
      K key = byTime.first().key;
      clear(key);
      handler.accept(key);
    }
  }
}
