package dev.daybook.replication;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

/**
 * Chooses how much of Ratis's log may go: what the state directory holds durably, less a tail that
 * spares a member that is a little behind from fetching. Any thread.
 */
final class Checkpoints {
  private static final Duration TAIL_AGE = Duration.ofSeconds(10);
  private static final long TAIL_BYTES = 32 << 20;

  record Checkpoint(TermIndex entry, Position position, long nanos, long totalBytes) {}

  private final Deque<Checkpoint> tail = new ArrayDeque<>();
  private long totalBytes;
  private long durableSeq;
  private @Nullable Checkpoint due;

  synchronized void copied(Step step) {
    totalBytes += step.bytes();
    tail.add(new Checkpoint(step.entry(), step.after(), System.nanoTime(), totalBytes));
  }

  synchronized void durable(long seq) {
    durableSeq = seq;
  }

  /** The latest point up to which the log may go, if that has moved since {@link #forget}. */
  synchronized Optional<Checkpoint> due() {
    while (!tail.isEmpty() && mayGo(tail.element())) {
      due = tail.remove();
    }
    return Optional.ofNullable(due);
  }

  synchronized void forget() {
    due = null;
  }

  private boolean mayGo(Checkpoint point) {
    return point.position().extent().lastSeq() <= durableSeq
        && (System.nanoTime() - point.nanos() > TAIL_AGE.toNanos()
            || totalBytes - point.totalBytes() > TAIL_BYTES);
  }
}
