package dev.daybook.statemachine.format;

import java.util.Objects;
import java.util.regex.Pattern;

/** Input was refused. The message is one line, fit to show to whoever sent the input. */
public class FormatException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_QUOTED = 48;
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

  public FormatException(String message) {
    super(UNPRINTABLE.matcher(message).replaceAll("?"));
  }

  /** The start of some input, in quotes, for use in a message. */
  public static String quote(String input) {
    return '"' + shorten(input, MAX_QUOTED) + '"';
  }

  static FormatException expected(String what, String input) {
    return new FormatException("expected " + what + ", got " + quote(input));
  }

  public static String shorten(String text, int length) {
    return text.length() <= length ? text : text.substring(0, length) + "...";
  }

  @Override
  public String getMessage() {
    return Objects.requireNonNull(super.getMessage());
  }
}
