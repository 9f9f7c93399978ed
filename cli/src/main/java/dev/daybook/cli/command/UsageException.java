package dev.daybook.cli.command;

import dev.daybook.statemachine.format.FormatException;
import java.util.function.Function;

/** The command line is wrong. Exits with 2. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UsageException(String message) {
    super(message);
  }

  /** Parses an option's value, and blames the option by name if it is malformed. */
  public static <T> T parsing(String option, String value, Function<String, T> parser) {
    try {
      return parser.apply(value);
    } catch (FormatException e) {
      throw new UsageException(option + ": " + e.getMessage());
    }
  }
}
