package dev.daybook.scheduler.core;

import dev.daybook.statemachine.format.Timestamp;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * At most one deadline for each key. They come due earliest first, and equal ones in the order in
 * which they were set.
 */
public final class Deadlines<K> {
  private final Ledger ledger;
  private final Map<K, Timestamp> byKey = new HashMap<>();
  private final NavigableMap<Timestamp, Set<K>> byTime = new TreeMap<>();

  public Deadlines(Ledger ledger) {
    this.ledger = ledger;
  }

  public void set(K key, Timestamp time) {
    clear(key);
    if (!time.equals(Timestamp.NEVER)) {
      byKey.put(key, time);
      byTime.computeIfAbsent(time, unused -> new LinkedHashSet<>()).add(key);
    }
  }

  public void clear(K key) {
    Timestamp time = byKey.remove(key);
    if (time != null) {
      byTime.computeIfPresent(
          time, (unused, keys) -> keys.remove(key) && keys.isEmpty() ? null : keys);
    }
  }

  public Timestamp earliest() {
    return byTime.isEmpty() ? Timestamp.NEVER : byTime.firstKey();
  }

  /** Removes and handles the keys that are due by a time, until the record is full. */
  public void drain(Timestamp now, Consumer<K> handler) {
    while (!earliest().isAfter(now) && !ledger.isFull()) {
      K key = byTime.firstEntry().getValue().iterator().next();
      clear(key);
      handler.accept(key);
    }
  }
}
