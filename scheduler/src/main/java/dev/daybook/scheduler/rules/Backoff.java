package dev.daybook.scheduler.rules;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** How long a job or an array waits after a refusal: a second, doubling each time up to a cap. */
public record Backoff(Duration cap) {
  private static final int MAX_DOUBLINGS = 32;

  public Duration after(int refusals) {
    return Collections.min(
        List.of(cap, Duration.ofSeconds(1L << Math.min(refusals - 1, MAX_DOUBLINGS))));
  }
}
