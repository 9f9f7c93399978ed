package dev.daybook.statemachine.format;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Flux Standard Duration (RFC 23): a number, then ms, s, m, h or d. */
public final class Fsd {
  /** About 292 years: the most for which {@link Duration#toNanos} does not overflow. */
  private static final long MAX_MICROS = Long.MAX_VALUE / 1000;

  private static final MathContext SIX_DIGITS = new MathContext(6, RoundingMode.HALF_EVEN);
  private static final Pattern FINITE =
      Pattern.compile("(\\+?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d++)?)(ms|s|m|h|d|)");

  private Fsd() {}

  /** Seconds, which are infinite for {@code inf} and {@code infinity}. */
  public static double parseSeconds(String text) {
    if (text.equalsIgnoreCase("inf") || text.equalsIgnoreCase("infinity")) {
      return Double.POSITIVE_INFINITY;
    }
    Matcher parts = FINITE.matcher(text);
    if (parts.matches()) {
      double seconds = Double.parseDouble(parts.group(1)) * secondsIn(parts.group(2));
      if (Double.isFinite(seconds)) {
        return seconds;
      }
    }
    throw FormatException.expected("a duration such as 30s, 90m, 1.5h or 2d", text);
  }

  /** Infinity gives zero, which in a jobspec means no limit. */
  public static Duration parse(String text) {
    return ofSeconds(parseSeconds(text));
  }

  /**
   * Rounds to microseconds and saturates at 292 years. Infinity gives zero, which means no limit,
   * so a tiny positive time is rounded up.
   */
  public static Duration ofSeconds(double seconds) {
    if (seconds == Double.POSITIVE_INFINITY) {
      return Duration.ZERO;
    }
    long micros = Math.round(seconds * 1e6);
    return ofMicros(seconds > 0 ? Math.max(1, micros) : micros);
  }

  static Duration ofMicros(long micros) {
    return Duration.ofNanos(1000 * Math.max(-MAX_MICROS, Math.min(MAX_MICROS, micros)));
  }

  public static double seconds(Duration duration) {
    return TimeUnit.MICROSECONDS.convert(duration) / 1e6;
  }

  public static String format(Duration duration) {
    return format(seconds(duration));
  }

  /** Six significant digits in the unit that Flux would choose, such as {@code 1.5h}. */
  public static String format(double seconds) {
    if (seconds == Double.POSITIVE_INFINITY) {
      return "infinity";
    }
    String unit = unitFor(Math.abs(seconds));
    return new BigDecimal(seconds / secondsIn(unit), SIX_DIGITS)
            .stripTrailingZeros()
            .toPlainString()
        + unit;
  }

  private static String unitFor(double seconds) {
    for (String unit : List.of("d", "h", "m")) {
      if (seconds >= secondsIn(unit)) {
        return unit;
      }
    }
    return seconds > 0 && seconds < 0.1 ? "ms" : "s";
  }

  private static double secondsIn(String unit) {
    return switch (unit) {
      case "ms" -> 0.001;
      case "m" -> 60;
      case "h" -> 3600;
      case "d" -> 86400;
      default -> 1;
    };
  }
}
