package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How many inactive jobs stay in memory, and for how long.
 *
 * @param age null for no limit
 */
public record PurgeLimits(long count, @Nullable Duration age) {
  private static final int DEFAULT_COUNT = 100_000;
  private static final double DEFAULT_AGE_SECONDS = Duration.ofDays(7).toSeconds();

  static PurgeLimits parse(Fields jobManager) {
    double seconds =
        Durations.seconds(jobManager, "inactive-age-limit", "invalid FSD", DEFAULT_AGE_SECONDS);
    if (jobManager.number("inactive-num-limit", 0) < 0) {
      throw jobManager.error("inactive-num-limit", "must be >= 0");
    }
    return new PurgeLimits(
        jobManager.integer("inactive-num-limit", 0, Integer.MAX_VALUE, DEFAULT_COUNT),
        Double.isInfinite(seconds) ? null : Fsd.ofSeconds(seconds));
  }
}
