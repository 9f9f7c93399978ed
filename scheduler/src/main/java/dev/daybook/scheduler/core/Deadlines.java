package dev.daybook.scheduler.core;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.format.Timestamp;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * At most one time for each key, earliest first, and in the order set among equals. The events of a
 * record share their time, so deadlines come in long runs of equals, and only the runs are sorted.
 */
public final class Deadlines<K> {
  /** A link in the ring of those with one time. The ring's head has no key. */
  private static final class Link<K> {
    final Timestamp time;
    final @Nullable K key;
    Link<K> previous = this;
    Link<K> next = this;

    Link(Timestamp time, @Nullable K key) {
      this.time = time;
      this.key = key;
    }

    void append(Link<K> last) {
      last.previous = previous;
      last.next = this;
      previous.next = last;
      previous = last;
    }

    /** Returns whether only the head is left. */
    @SuppressWarnings("ReferenceEquality")
    boolean unlink() {
      previous.next = next;
      next.previous = previous;
      return previous == next;
    }
  }

  private final Ledger ledger;
  private final Map<K, Link<K>> byKey = new HashMap<>();
  private final NavigableMap<Timestamp, Link<K>> rings = new TreeMap<>();
  private Timestamp earliest = Timestamp.NEVER;

  public Deadlines(Ledger ledger) {
    this.ledger = ledger;
  }

  public void set(K key, Timestamp time) {
    clear(key);
    if (!time.equals(Timestamp.NEVER)) {
      Link<K> link = new Link<>(time, key);
      byKey.put(key, link);
      rings.computeIfAbsent(time, at -> new Link<>(at, null)).append(link);
      earliest = Timestamp.min(earliest, time);
    }
  }

  public void clear(K key) {
    Link<K> link = byKey.isEmpty() ? null : byKey.remove(key);
    if (link != null && link.unlink()) {
      rings.remove(link.time);
      earliest = rings.isEmpty() ? Timestamp.NEVER : rings.firstKey();
    }
  }

  public Timestamp earliest() {
    return earliest;
  }

  /** Removes and handles those that have come by a time, until the record is full. */
  public void drain(Timestamp now, Consumer<K> handler) {
    while (!earliest.isAfter(now) && !ledger.isFull()) {
      K key = requireNonNull(rings.firstEntry().getValue().next.key);
      clear(key);
      handler.accept(key);
    }
  }
}
