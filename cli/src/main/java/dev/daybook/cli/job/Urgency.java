package dev.daybook.cli.job;

import dev.daybook.cli.command.UsageException;
import java.util.Locale;

/** An urgency (RFC 30) as it is typed. */
public final class Urgency {
  static final int HOLD = 0;
  private static final int DEFAULT = 16;
  private static final int EXPEDITE = 31;

  private Urgency() {}

  public static int parse(String typed) {
    if (typed.matches("[0-9]{1,2}") && Integer.parseInt(typed) <= EXPEDITE) {
      return Integer.parseInt(typed);
    }
    return switch (typed.toLowerCase(Locale.ROOT)) {
      case "hold" -> HOLD;
      case "default" -> DEFAULT;
      case "expedite" -> EXPEDITE;
      default ->
          throw new UsageException(
              "urgency: expected 0 to 31, hold, default or expedite, not '" + typed + "'");
    };
  }
}
