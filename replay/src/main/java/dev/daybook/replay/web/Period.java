package dev.daybook.replay.web;

import dev.daybook.statemachine.format.Timestamp;
import org.jspecify.annotations.Nullable;

/** What a report covers, in the journal's time. */
record Period(Timestamp from, Timestamp to) {
  /** Seconds from the beginning, which is how the page keeps times. */
  double offsetOf(Timestamp time) {
    return (time.micros() - from.micros()) / 1e6;
  }

  /** Null for what has not happened. */
  @Nullable Double offsetOrNull(@Nullable Timestamp time) {
    return time == null || time.equals(Timestamp.NEVER) ? null : Double.valueOf(offsetOf(time));
  }
}
