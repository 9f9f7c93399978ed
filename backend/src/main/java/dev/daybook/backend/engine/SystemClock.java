package dev.daybook.backend.engine;

import dev.daybook.scheduler.port.Clock;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** This machine's clocks. */
public record SystemClock() implements Clock {

  @Override
  public Timestamp wall() {
    return new Timestamp(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
  }

  @Override
  public long monotonicMicros() {
    return System.nanoTime() / 1000;
  }
}
