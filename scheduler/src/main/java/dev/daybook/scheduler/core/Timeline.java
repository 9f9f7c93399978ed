package dev.daybook.scheduler.core;

import dev.daybook.scheduler.port.Clock;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import java.util.Optional;

/**
 * The journal's time: the wall clock at the start, plus the monotonic time since. It never goes
 * back, so a step of the wall clock can neither expire a job nor reorder the journal.
 */
public final class Timeline {
  /** Smaller differences are the noise of reading two clocks, or NTP at work. */
  private static final Duration SMALLEST_STEP = Duration.ofSeconds(1);

  private final Clock clock;
  private final long zeroMicros;

  public Timeline(Clock clock, Timestamp notBefore) {
    this.clock = clock;
    this.zeroMicros = Timestamp.max(clock.wall(), notBefore).micros() - clock.monotonicMicros();
  }

  public Timestamp now() {
    return new Timestamp(zeroMicros + clock.monotonicMicros());
  }

  /** The wall clock's offset, if it has moved away from the one that is known. */
  public Optional<Duration> stepFrom(Duration knownOffset) {
    Duration offset = now().until(clock.wall());
    return offset.minus(knownOffset).abs().compareTo(SMALLEST_STEP) > 0
        ? Optional.of(offset)
        : Optional.empty();
  }
}
