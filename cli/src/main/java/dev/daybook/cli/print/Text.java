package dev.daybook.cli.print;

import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** Values as people read them. */
public final class Text {
  private static final String ELLIPSIS = "...";

  private Text() {}

  /** A span in its two largest units, such as {@code 4.2s}, {@code 3m07s} or {@code 2d05h}. */
  public static String duration(double seconds) {
    long tenths = (long) (Math.max(0, seconds) * 10);
    long whole = tenths / 10;
    if (whole < 60) {
      return whole + "." + tenths % 10 + "s";
    }
    if (whole < 3600) {
      return whole / 60 + "m" + twoDigits(whole % 60) + "s";
    }
    if (whole < 86400) {
      return whole / 3600 + "h" + twoDigits(whole / 60 % 60) + "m";
    }
    return whole / 86400 + "d" + twoDigits(whole / 3600 % 24) + "h";
  }

  private static String twoDigits(long n) {
    return n < 10 ? "0" + n : Long.toString(n);
  }

  /** Local ISO 8601 to the millisecond, which options that take a time accept. */
  public static String time(double epochSeconds) {
    return Times.show(Timestamp.ofSeconds(epochSeconds), LocalZone.rules());
  }

  /** Local time to the second, in the form that spreadsheets take for a date. */
  public static String spreadsheetTime(double epochSeconds) {
    return time(Math.floor(epochSeconds))
        .substring(0, "yyyy-mm-ddThh:mm:ss".length())
        .replace('T', ' ');
  }

  /** A number with so many decimal places, in any locale. */
  public static String decimal(double value, int places) {
    return String.format(Locale.ROOT, "%." + places + "f", value);
  }

  /** Spells out whatever could move the cursor, start an escape sequence or reorder the line. */
  static String printable(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            safe.append(escape(c));
        default -> safe.append(c);
      }
    }
    return safe.toString();
  }

  private static String escape(char c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> "\\u" + HexFormat.of().toHexDigits(c);
    };
  }

  /** The columns that printable text takes on a terminal. */
  static int width(String text) {
    int width = 0;
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      width += width(text.codePointAt(at));
    }
    return width;
  }

  private static int width(int c) {
    if (Character.getType(c) == Character.NON_SPACING_MARK) {
      return 0;
    }
    boolean wide =
        (c >= 0x2E80 && c <= 0xD7A3) // Chinese, Japanese and Korean
            || (c >= 0xFF01 && c <= 0xFF60) // their punctuation
            || (c >= 0x1F300 && c <= 0x3FFFF); // emoji and rare ideographs
    return wide ? 2 : 1;
  }

  /** Cuts text to at most {@code columns}, and shows that it did. */
  static String shorten(String text, int columns) {
    if (width(text) <= columns) {
      return text;
    }
    return text.substring(0, endOfFit(text, 0, columns - ELLIPSIS.length())) + ELLIPSIS;
  }

  /** Parts text into lines of at most {@code columns}, at spaces where it has any. */
  static List<String> wrap(String text, int columns) {
    List<String> lines = new ArrayList<>();
    int start = 0;
    for (int end; (end = endOfFit(text, start, columns)) < text.length(); ) {
      int space = start + text.substring(start, end + 1).lastIndexOf(' ');
      lines.add(text.substring(start, space > start ? space : end));
      start = space > start ? space + 1 : end;
    }
    lines.add(text.substring(start));
    return lines;
  }

  private static int endOfFit(String text, int start, int columns) {
    int room = columns;
    int end = start;
    while (end < text.length() && width(text.codePointAt(end)) <= room) {
      room -= width(text.codePointAt(end));
      end = text.offsetByCodePoints(end, 1);
    }
    return end;
  }
}
