package dev.daybook.replay.source.log;

import dev.daybook.statemachine.format.FormatException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Times and spans as accounting logs write them. Each throws FormatException for text that it
 * cannot read.
 */
public final class LogValues {
  private static final Pattern EPOCH_SECONDS = Pattern.compile("\\d{9,10}");
  private static final Pattern AFTER_SECONDS =
      Pattern.compile("(?:[.,]\\d{1,9})? ?(Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)?");
  private static final Pattern SPAN =
      Pattern.compile("(?:(\\d{1,6})-)?(?:(\\d{1,9}):)?(\\d{1,9}):(\\d\\d?(?:\\.\\d{1,9})?)");

  /** What may follow the year, the month, the day, the hour and the minute. */
  private static final List<String> BETWEEN = List.of("-/.", "-/.", "Tt -", ":", ":");

  private LogValues() {}

  /**
   * Seconds since 1970. A time with no offset is local, and the earlier of two if the clocks went
   * back over it.
   */
  public static long time(String text, ZoneRules zone) {
    // A log has millions of times, and a pattern would take most of the time of reading it.
    int[] parts = new int[BETWEEN.size() + 1];
    int found = 0;
    int at = 0;
    while (found < parts.length) {
      int start = found == 0 ? 0 : at + 1;
      int end = endOfDigits(text, start);
      if (found == 0
          ? end != 4
          : end <= start
              || end > start + 2
              || BETWEEN.get(found - 1).indexOf(text.charAt(at)) < 0) {
        break;
      }
      parts[found++] = Integer.parseInt(text, start, end, 10);
      at = end;
    }
    Matcher rest = AFTER_SECONDS.matcher(text).region(at, text.length());
    if (found < BETWEEN.size() || !rest.matches()) {
      if (EPOCH_SECONDS.matcher(text).matches()) {
        return Long.parseLong(text);
      }
      throw new FormatException(
          FormatException.quote(text)
              + " is not a time such as 2024-01-31T14:30:00, with its year first so that no month is taken for a day");
    }
    try {
      LocalDateTime local =
          LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
      return local.toEpochSecond(
          (rest.group(1) == null ? zone : ZoneId.of(rest.group(1)).getRules()).getOffset(local));
    } catch (DateTimeException e) {
      throw new FormatException(FormatException.quote(text) + " is not a time: " + e.getMessage());
    }
  }

  private static int endOfDigits(String text, int start) {
    int end = start;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end;
  }

  /** Of {@code [DAYS-][HOURS:]MINUTES:SECONDS}. */
  public static double seconds(String text) {
    Matcher parts = SPAN.matcher(text);
    if (!parts.matches()) {
      throw new FormatException(FormatException.quote(text) + " is not a span such as 1-02:30:00");
    }
    return 86_400.0 * number(parts, 1)
        + 3600.0 * number(parts, 2)
        + 60.0 * number(parts, 3)
        + Double.parseDouble(parts.group(4));
  }

  /** A whole number from 0 up to a limit. */
  public static long count(String text, long most) {
    try {
      long count = Long.parseLong(text);
      if (count >= 0 && count <= most) {
        return count;
      }
    } catch (NumberFormatException notANumber) {
      // It is refused in the same words as a number out of range.
    }
    throw new FormatException(FormatException.quote(text) + " is not a number from 0 to " + most);
  }

  private static int number(Matcher parts, int group) {
    return parts.start(group) < 0 ? 0 : Integer.parseInt(parts.group(group));
  }
}
