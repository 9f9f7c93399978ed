package dev.daybook.scheduler.port;

import dev.daybook.statemachine.format.Timestamp;

/** The two clocks of a machine. */
public interface Clock {
  /** May step either way at any moment. */
  Timestamp wall();

  /** Never goes back, and means nothing but as a difference. */
  long monotonicMicros();
}
