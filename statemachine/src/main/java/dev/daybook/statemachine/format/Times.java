package dev.daybook.statemachine.format;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Instants as users type them. */
public final class Times {
  private static final String CHOICES =
      "a time such as 2024-01-31 14:30, 14:30, -2h, now or seconds since 1970";
  private static final Pattern EPOCH_SECONDS = Pattern.compile("\\d{1,11}(\\.\\d{1,20})?");
  private static final Pattern PACKED_DATE =
      Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d");
  private static final Pattern YEAR_LAST = Pattern.compile("\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d.*");
  private static final Pattern CALENDAR =
      Pattern.compile(
          "(?:(?<year>\\d{4})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)(?:T(?=\\d)|\\s+|$))?"
              + "(?:(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
              + "\\s*(?<offset>Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)?)?");

  private Times() {}

  /**
   * Reads epoch seconds, ISO 8601, a date (its midnight), a time of day (today), {@code now}, or a
   * signed duration from now. A time that names no zone is in {@code zone}.
   */
  public static Timestamp parse(String text, Timestamp now, ZoneId zone) {
    String time = text.strip().toUpperCase(Locale.ROOT);
    if (time.equals("NOW")) {
      return now;
    }
    if (time.startsWith("+") || time.startsWith("-")) {
      double seconds = Fsd.parseSeconds(text.strip().substring(1));
      if (Double.isInfinite(seconds)) {
        throw FormatException.expected(CHOICES, text);
      }
      return time.startsWith("+")
          ? now.plus(Fsd.ofSeconds(seconds))
          : now.minus(Fsd.ofSeconds(seconds));
    }
    if (PACKED_DATE.matcher(time).matches() || YEAR_LAST.matcher(time).matches()) {
      throw new FormatException(
          FormatException.quote(text) + " is ambiguous; write a date as YYYY-MM-DD");
    }
    if (EPOCH_SECONDS.matcher(time).matches()) {
      return Timestamp.ofSeconds(Double.parseDouble(time));
    }
    Matcher parts = CALENDAR.matcher(time);
    if (time.isEmpty() || !parts.matches()) {
      throw FormatException.expected(CHOICES, text);
    }
    try {
      return onCalendar(
          parts, now, parts.group("offset") == null ? zone : ZoneId.of(parts.group("offset")));
    } catch (DateTimeException e) {
      throw new FormatException(FormatException.quote(text) + " is not a time: " + e.getMessage());
    }
  }

  private static Timestamp onCalendar(Matcher parts, Timestamp now, ZoneId zone) {
    LocalDate date =
        parts.group("year") == null
            ? LocalDate.ofInstant(now.toInstant(), zone)
            : LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"));
    if (parts.group("hour") == null) {
      return of(date.atStartOfDay(zone).toInstant());
    }
    String nanos = (Objects.toString(parts.group("fraction"), "") + "000000000").substring(0, 9);
    LocalDateTime local =
        date.atTime(
            number(parts, "hour"),
            number(parts, "minute"),
            number(parts, "second"),
            Integer.parseInt(nanos));
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.size() != 1) {
      throw new FormatException(
          local
              + (offsets.isEmpty() ? " is skipped" : " comes twice")
              + " when the clocks change in "
              + zone
              + "; add an offset, such as "
              + zone.getRules().getOffset(local));
    }
    return of(local.toInstant(offsets.get(0)));
  }

  private static int number(Matcher parts, String name) {
    return Integer.parseInt(Objects.toString(parts.group(name), "0"));
  }

  private static Timestamp of(Instant instant) {
    return Timestamp.EPOCH.plus(Duration.between(Instant.EPOCH, instant));
  }
}
