package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;

/** Reads the durations that Flux reads too, whose refusals sites' scripts know by their words. */
final class Durations {
  private Durations() {}

  /** Infinite for "inf". */
  static double seconds(Fields table, String key, String fluxsWords, double fallback) {
    if (table.has(key) && !table.node().path(key).isTextual()) {
      throw table.error(key, "Expected string: a duration goes in quotes, such as \"30m\"");
    }
    return table.parse(
        key,
        text -> {
          try {
            return Fsd.parseSeconds(text);
          } catch (FormatException e) {
            throw new FormatException(fluxsWords + ": " + e.getMessage());
          }
        },
        fallback);
  }
}
