package dev.daybook.scheduler.core;

import dev.daybook.scheduler.port.Clock;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.StateView;
import java.time.Duration;
import java.util.Optional;

/**
 * The journal's time, which is elapsed time. It goes on across a restart by the boot clock, and
 * only across a reboot by the wall clock. So a step of the wall clock can neither expire a job nor
 * reorder the journal.
 */
public final class JournalClock {
  /** NTP slews for smaller differences, which moves both clocks alike. */
  private static final Duration SMALLEST_STEP = Duration.ofMillis(100);

  /** The boot clock is read coarsely, and some time before or after the wall clock. */
  private static final Duration BOOT_CLOCK_NOISE = Duration.ofSeconds(1);

  /** A longer outage that only the wall clock vouches for may be a clock that has yet to be set. */
  private static final Duration BELIEVABLE_OUTAGE = Duration.ofDays(1);

  private static final Duration TIME_TO_SET_A_CLOCK = Duration.ofHours(1);

  private final Clock clock;
  private final long zeroMicros;
  private final Timestamp doubtedUntil;

  public JournalClock(Clock clock, StateView state) {
    // In this order and together, or events are dated before the requests that caused them. Flux's
    // clients wait for events that are later than their own start.
    long monotonicMicros = clock.monotonicMicros();
    Timestamp byWall = clock.wall().minus(state.clockOffset());
    Optional<Timestamp> byBoot = clock.journalTime();
    // The wall clock is the finer of the two, so it is preferred while they agree.
    Timestamp start =
        Timestamp.max(
            state.time(),
            byBoot
                .filter(time -> time.until(byWall).abs().compareTo(BOOT_CLOCK_NOISE) > 0)
                .orElse(byWall));
    Timestamp lastKnown = Timestamp.max(state.time(), clock.lastAlive().minus(state.clockOffset()));
    boolean isDoubted =
        byBoot.isEmpty()
            && state.time().isAfter(Timestamp.EPOCH)
            && start.isAfter(lastKnown.plus(BELIEVABLE_OUTAGE));
    this.clock = clock;
    this.zeroMicros = start.micros() - monotonicMicros;
    this.doubtedUntil = isDoubted ? start.plus(TIME_TO_SET_A_CLOCK) : Timestamp.EPOCH;
  }

  /** Nothing should be removed for its age before this. */
  public Timestamp doubtedUntil() {
    return doubtedUntil;
  }

  private static boolean isStep(Duration difference) {
    return difference.abs().compareTo(SMALLEST_STEP) > 0;
  }

  public Timestamp now() {
    return new Timestamp(zeroMicros + clock.monotonicMicros());
  }

  /** The wall clock's offset, if it has moved away from the one that is known. */
  public Optional<Duration> stepFrom(Duration knownOffset) {
    Timestamp before = now();
    Duration offset = before.until(clock.wall());
    boolean wasInterrupted = isStep(before.until(now()).multipliedBy(2));
    if (wasInterrupted || !isStep(offset.minus(knownOffset))) {
      return Optional.empty();
    }
    // A clock that is set right again agrees with the journal, but for the noise.
    return Optional.of(isStep(offset) ? offset : Duration.ZERO);
  }
}
