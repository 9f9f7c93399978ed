package dev.daybook.backend.attached.exec;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Notices that this process has not run for a while, as after SIGSTOP or a long pause. Messages
 * that it reads soon afterwards may be old. For one thread, which calls {@link #tick} regularly.
 */
final class StallDetector {
  static final Duration TICK = Duration.ofMillis(500);
  private static final Duration SHORTEST_STALL = Duration.ofSeconds(1);

  /** Enough to read the messages that gathered during a stall. */
  private static final Duration TIME_TO_CATCH_UP = Duration.ofSeconds(10);

  private final LongSupplier nanoTime;
  private long lastTick;
  private long caughtUpAt;

  StallDetector(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.lastTick = nanoTime.getAsLong();
    this.caughtUpAt = lastTick;
  }

  void tick() {
    long now = nanoTime.getAsLong();
    if (now - lastTick > SHORTEST_STALL.toNanos()) {
      caughtUpAt = now + TIME_TO_CATCH_UP.toNanos();
    }
    lastTick = now;
  }

  boolean isCatchingUp() {
    tick();
    return lastTick - caughtUpAt < 0;
  }
}
