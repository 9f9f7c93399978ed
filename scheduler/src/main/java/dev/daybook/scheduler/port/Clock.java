package dev.daybook.scheduler.port;

import dev.daybook.statemachine.format.Timestamp;
import java.util.Optional;
import java.util.function.Supplier;

/** The two clocks of a machine. */
public interface Clock {
  /** May step either way at any moment. */
  Timestamp wall();

  /** Never goes back, and means nothing but as a difference. */
  long monotonicMicros();

  /**
   * When the backend before this one last gave a sign of life, on the wall clock, if that is known.
   */
  default Timestamp lastAlive() {
    return Timestamp.EPOCH;
  }

  /**
   * The journal's time, if a clock that cannot be set has run since the backend before this one.
   */
  default Optional<Timestamp> journalTime() {
    return Optional.empty();
  }

  /**
   * Says where to read the journal's time from now on, for the next backend's {@link #journalTime}.
   */
  default void carryOver(Supplier<Timestamp> journalTime) {}
}
