package dev.daybook.scheduler.core;

import java.util.ArrayDeque;
import java.util.Queue;

/** Holds back everything that would leave the process until the record behind it is durable. */
public final class Gate {
  private record Waiting(long seq, Runnable effect) {}

  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private long committed;

  void hold(long seq, Runnable effect) {
    waiting.add(new Waiting(seq, effect));
  }

  /** Lets out, in order, all that waits on records up to this one. */
  public void open(long seq) {
    committed = Math.max(committed, seq);
    while (!waiting.isEmpty() && waiting.element().seq <= committed) {
      waiting.remove().effect.run();
    }
  }

  public int size() {
    return waiting.size();
  }
}
