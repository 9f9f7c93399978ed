package dev.daybook.scheduler.core;

import java.util.ArrayDeque;
import java.util.Queue;

/** Holds back everything that would leave the process until the record behind it is durable. */
public final class Gate {
  private record Waiting(long seq, long ticket, Runnable effect) {}

  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private long committed;
  private long tickets;

  void hold(long seq, Runnable effect) {
    waiting.add(new Waiting(seq, ++tickets, effect));
  }

  /** The number of the last thing that was held. They are numbered from 1. */
  public long lastTicket() {
    return tickets;
  }

  /** Lets out, in order, all that waits on records up to this one. */
  public void open(long seq) {
    open(seq, Long.MAX_VALUE);
  }

  /** The same, but nothing that was held after a ticket. */
  public void open(long seq, long lastTicket) {
    committed = Math.max(committed, seq);
    while (!waiting.isEmpty()
        && waiting.element().seq <= committed
        && waiting.element().ticket <= lastTicket) {
      waiting.remove().effect.run();
    }
  }

  public int size() {
    return waiting.size();
  }
}
