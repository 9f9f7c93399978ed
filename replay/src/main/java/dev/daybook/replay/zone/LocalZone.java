package dev.daybook.replay.zone;

import dev.daybook.statemachine.format.FormatException;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransitionRule;
import java.time.zone.ZoneRules;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The time zone that date(1) would use. Java reads TZ in its own way: it takes GMT+3 for east of
 * Greenwich, PST for a place, and a rule such as CET-1CEST for one fixed offset.
 */
public final class LocalZone {
  private static final String NAME = "(?:[A-Za-z]{3,}|<[^>]+>)";
  private static final String SPAN = "[-+]?\\d{1,3}(?::\\d\\d){0,2}";
  private static final Pattern POSIX =
      Pattern.compile(
          NAME
              + "(?<west>"
              + SPAN
              + ")(?<summer>"
              + NAME
              + "(?<summerWest>"
              + SPAN
              + ")?(?:,(?<begins>[^,]+),(?<ends>[^,]+))?)?");
  private static final Pattern CHANGE =
      Pattern.compile("M(\\d\\d?)\\.([1-5])\\.([0-6])(?:/(\\d\\d?(?::\\d\\d){0,2}))?");

  /** A table may show a million dates. */
  private static final Map<Optional<String>, ZoneRules> KNOWN = new ConcurrentHashMap<>();

  private LocalZone() {}

  public static ZoneRules rules() {
    return KNOWN.computeIfAbsent(
        Optional.ofNullable(System.getenv("TZ")), variable -> rulesOf(variable.orElse(null)));
  }

  /** This process's zone as a value of TZ, for another process to use. */
  public static String name() {
    return Objects.requireNonNullElse(System.getenv("TZ"), ZoneId.systemDefault().getId());
  }

  public static ZoneRules rulesOf(@Nullable String variable) {
    if (variable == null || variable.matches(":?/etc/localtime")) {
      return ZoneId.systemDefault().getRules();
    }
    String name = variable.replaceFirst("^:?(.*/zoneinfo/)?(posix/)?", "");
    Matcher posix = POSIX.matcher(name);
    try {
      if (ZoneId.getAvailableZoneIds().contains(name) || name.matches("[EMH]ST")) {
        return ZoneId.of(name, ZoneId.SHORT_IDS).getRules();
      }
      if (name.startsWith("/")) {
        throw new DateTimeException("it is a file");
      }
      return posix.matches() ? rulesOf(posix) : ZoneOffset.UTC.getRules();
    } catch (DateTimeException | IllegalArgumentException e) {
      throw new FormatException(
          "TZ="
              + FormatException.quote(variable)
              + " cannot be followed; name a place, such as Europe/Paris");
    }
  }

  private static ZoneRules rulesOf(Matcher posix) {
    ZoneOffset winter = ZoneOffset.ofTotalSeconds(-seconds(posix.group("west")));
    if (posix.group("summer") == null) {
      return winter.getRules();
    }
    ZoneOffset summer =
        ZoneOffset.ofTotalSeconds(
            posix.group("summerWest") == null
                ? winter.getTotalSeconds() + 3600
                : -seconds(posix.group("summerWest")));
    // The C library's default is the United States' rule.
    List<ZoneOffsetTransitionRule> changes =
        Stream.of(
                change(Objects.toString(posix.group("begins"), "M3.2.0"), winter, winter, summer),
                change(Objects.toString(posix.group("ends"), "M11.1.0"), winter, summer, winter))
            .sorted(Comparator.comparing(ZoneOffsetTransitionRule::getMonth))
            .toList();
    return ZoneRules.of(
        winter, winter, List.of(), List.of(changes.get(1).createTransition(1969)), changes);
  }

  private static ZoneOffsetTransitionRule change(
      String text, ZoneOffset winter, ZoneOffset before, ZoneOffset after) {
    Matcher change = CHANGE.matcher(text);
    if (!change.matches()) {
      throw new DateTimeException("it names no month, week and day");
    }
    int week = Integer.parseInt(change.group(2));
    return ZoneOffsetTransitionRule.of(
        Month.of(Integer.parseInt(change.group(1))),
        week == 5 ? -1 : 7 * week - 6,
        DayOfWeek.SUNDAY.plus(Integer.parseInt(change.group(3))),
        LocalTime.ofSecondOfDay(seconds(Objects.toString(change.group(4), "2"))),
        false,
        ZoneOffsetTransitionRule.TimeDefinition.WALL,
        winter,
        before,
        after);
  }

  /** Of hours[:minutes[:seconds]], with any sign. */
  private static int seconds(String span) {
    String[] parts = (span.replaceFirst("^[-+]", "") + ":0:0").split(":", -1);
    int seconds =
        3600 * Integer.parseInt(parts[0])
            + 60 * Integer.parseInt(parts[1])
            + Integer.parseInt(parts[2]);
    return span.startsWith("-") ? -seconds : seconds;
  }
}
