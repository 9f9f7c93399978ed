package dev.daybook.statemachine.format;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Instants as users type them. */
public final class Times {
  private static final String CHOICES =
      "a time such as 2024-01-31 14:30, 14:30, yesterday 14:30, -2h, now or seconds since 1970";
  private static final Pattern EPOCH_SECONDS = Pattern.compile("\\d{1,11}(\\.\\d{1,20})?");
  private static final Pattern PACKED_DATE =
      Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d");
  private static final Pattern YEAR_LAST = Pattern.compile("\\d\\d?[-/.]\\d\\d?[-/.]\\d\\d.*");
  private static final Pattern CALENDAR =
      Pattern.compile(
          "(?:(?<year>\\d{4})[-/](?<month>\\d\\d?)[-/](?<day>\\d\\d?)(?:T(?=\\d)|\\s+|$))?"
              + "(?:(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
              + "\\s*(?<offset>Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)?)?");

  private static final Pattern NAMED_DAY = Pattern.compile("\\b(YESTERDAY|TODAY|TOMORROW)\\b");

  /** Which day a time of day is on, if it comes without one. */
  public enum Day {
    /** The last on which that time has come. */
    PAST,
    /** The first on which it has yet to come, or is the present minute. */
    COMING
  }

  /** Held apart, so that a command that shows no time does not wait for it to be made. */
  private static final class Shown {
    static final DateTimeFormatter FORMAT =
        DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);
  }

  private Times() {}

  /** Local ISO 8601 to the millisecond, which {@link #parse} accepts. */
  public static String show(Timestamp time, ZoneRules zone) {
    Instant instant = Instant.ofEpochMilli(Math.round(time.micros() / 1000.0));
    return Shown.FORMAT.format(instant.atOffset(zone.getOffset(instant)));
  }

  /** For text that may be read in another zone. */
  public static String showWithOffset(Timestamp time, ZoneRules zone) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ssXXX", Locale.ROOT)
        .format(time.toInstant().atOffset(zone.getOffset(time.toInstant())));
  }

  /**
   * Reads epoch seconds, ISO 8601, a date (its midnight), a time of day with or without yesterday,
   * today or tomorrow, {@code now}, or a signed duration from now.
   */
  public static Timestamp parse(String text, Timestamp now, Day day, ZoneRules zone) {
    return parse(text, now, now, day, zone);
  }

  /** Reads the end of a period, where a time of day is the first after the period's start. */
  public static Timestamp parseEnd(String text, Timestamp now, Timestamp start, ZoneRules zone) {
    return parse(text, now, start.plus(Duration.ofMinutes(1)), Day.COMING, zone);
  }

  private static Timestamp parse(
      String text, Timestamp now, Timestamp near, Day day, ZoneRules zone) {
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
    Matcher named = NAMED_DAY.matcher(time);
    String dayName = named.find() ? named.group() : "";
    Matcher parts = CALENDAR.matcher(named.replaceFirst("").strip());
    if (time.isEmpty() || !parts.matches() || (!dayName.isEmpty() && parts.group("year") != null)) {
      throw FormatException.expected(CHOICES, text);
    }
    try {
      ZoneRules rules =
          parts.group("offset") == null ? zone : ZoneId.of(parts.group("offset")).getRules();
      return instantOf(
          dayName.isEmpty()
              ? onCalendar(parts, localOf(near, rules), day)
              : onNamedDay(parts, dayName, localOf(now, rules)),
          rules,
          parts.group("hour") != null);
    } catch (DateTimeException e) {
      throw new FormatException(FormatException.quote(text) + " is not a time: " + e.getMessage());
    }
  }

  private static LocalDateTime localOf(Timestamp time, ZoneRules zone) {
    return LocalDateTime.ofInstant(time.toInstant(), zone.getOffset(time.toInstant()));
  }

  /** As for date(1), a day's name by itself keeps the present time of day. */
  private static LocalDateTime onNamedDay(Matcher parts, String name, LocalDateTime now) {
    LocalDateTime then = now.plusDays(name.equals("TODAY") ? 0 : name.equals("TOMORROW") ? 1 : -1);
    return parts.group("hour") == null ? then : then.with(timeOfDay(parts));
  }

  private static LocalDateTime onCalendar(Matcher parts, LocalDateTime near, Day day) {
    if (parts.group("year") != null) {
      return LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"))
          .atTime(timeOfDay(parts));
    }
    LocalDateTime sameDay = near.with(timeOfDay(parts));
    return switch (day) {
      case PAST -> sameDay.isAfter(near) ? sameDay.minusDays(1) : sameDay;
      case COMING -> sameDay.plusMinutes(1).isAfter(near) ? sameDay : sameDay.plusDays(1);
    };
  }

  private static LocalTime timeOfDay(Matcher parts) {
    String nanos = (Objects.toString(parts.group("fraction"), "") + "000000000").substring(0, 9);
    return LocalTime.of(
        number(parts, "hour"),
        number(parts, "minute"),
        number(parts, "second"),
        Integer.parseInt(nanos));
  }

  private static Timestamp instantOf(LocalDateTime local, ZoneRules zone, boolean hourWasTyped) {
    List<ZoneOffset> offsets = zone.getValidOffsets(local);
    if (offsets.size() != 1 && hourWasTyped) {
      throw new FormatException(
          local
              + (offsets.isEmpty() ? " is skipped" : " comes twice")
              + " when the clocks change; add an offset, such as "
              + zone.getOffset(local));
    }
    return of(local.toInstant(zone.getOffset(local)));
  }

  private static int number(Matcher parts, String name) {
    return Integer.parseInt(Objects.toString(parts.group(name), "0"));
  }

  private static Timestamp of(Instant instant) {
    return Timestamp.EPOCH.plus(Duration.between(Instant.EPOCH, instant));
  }
}
