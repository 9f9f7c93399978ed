package dev.daybook.scheduler.port;

import dev.daybook.statemachine.format.Timestamp;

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
}
