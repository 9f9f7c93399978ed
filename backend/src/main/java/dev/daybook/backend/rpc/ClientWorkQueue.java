package dev.daybook.backend.rpc;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One client's work on the socket's thread, done in short turns so that the others get theirs. It
 * stops while the client leaves too many responses unread. Any thread may call {@link #execute}.
 */
final class ClientWorkQueue implements Executor {
  static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long MAX_UNREAD_BYTES = 32 << 20;

  private final EventLoop thread;
  private final boolean repaysOverruns;

  /** Bounded by the client's share: a request or a stream has few tasks at a time. */
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  private final AtomicBoolean due = new AtomicBoolean();
  private final Set<Channel> congested = new HashSet<>();

  /** A lane that repays overruns sits out for as long as a slow task took beyond its turn. */
  ClientWorkQueue(EventLoop thread, boolean repaysOverruns) {
    this.thread = thread;
    this.repaysOverruns = repaysOverruns;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    askForTurn();
  }

  /** A channel has become writable or not, or has closed. */
  void changed(Channel channel) {
    if (channel.isActive() && !channel.isWritable()) {
      congested.add(channel);
    } else if (congested.remove(channel)) {
      askForTurn();
    }
  }

  private void askForTurn() {
    if (due.compareAndSet(false, true)) {
      thread.execute(this::takeTurn);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Tasks deal with their own failures.
  private void takeTurn() {
    long end = System.nanoTime() + TURN_NANOS;
    try {
      while (hasWork() && System.nanoTime() - end < 0) {
        tasks.remove().run();
      }
    } finally {
      due.set(false);
      if (hasWork() && due.compareAndSet(false, true)) {
        // Netty runs a scheduled task only after it has polled the sockets again.
        long rest = repaysOverruns ? Math.max(0, System.nanoTime() - end) : 0;
        thread.schedule(this::takeTurn, rest, TimeUnit.NANOSECONDS);
      }
    }
  }

  private boolean hasWork() {
    return !tasks.isEmpty()
        && (congested.isEmpty()
            || congested.stream()
                    .filter(Channel::isActive)
                    .mapToLong(Channel::bytesBeforeWritable)
                    .sum()
                < MAX_UNREAD_BYTES);
  }
}
