package dev.daybook.replay.usage;

import dev.daybook.statemachine.format.FormatException;
import java.util.Locale;
import java.util.stream.Stream;

/** What usage can be grouped by. */
public enum UsageKey {
  USER,
  BANK,
  QUEUE,
  NODE,
  DAY,
  MONTH;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isOfTime() {
    return this == DAY || this == MONTH;
  }

  public static UsageKey parse(String text) {
    return Stream.of(values())
        .filter(key -> key.name().equalsIgnoreCase(text.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new FormatException(
                    FormatException.quote(text) + " is not user, bank, queue, node, day or month"));
  }
}
