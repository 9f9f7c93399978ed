package dev.daybook.scheduler.core;

import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** Things that a manager has yet to look at, oldest first. Each may be stale by its turn. */
public final class WorkQueue<T> {
  private final Ledger ledger;
  private Queue<T> items = new ArrayDeque<>();

  public WorkQueue(Ledger ledger) {
    this.ledger = ledger;
  }

  public void add(T item) {
    items.add(item);
  }

  public Timestamp due() {
    return items.isEmpty() ? Timestamp.NEVER : Manager.NOW;
  }

  /** Handles items, with any that the handler adds, until none is left or the record is full. */
  public void drain(Consumer<T> handler) {
    if (items.isEmpty()) {
      return;
    }
    while (!items.isEmpty() && !ledger.isFull()) {
      handler.accept(items.remove());
    }
    if (items.isEmpty()) {
      // A deque never shrinks, and a restart puts every pending job in it.
      items = new ArrayDeque<>();
    }
  }
}
