package dev.daybook.cli.command;

import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A length of time as users type it: as Flux writes one, or on a clock's face, as Slurm and PBS do.
 */
public final class TypedDuration {
  private static final Pattern CLOCK_FACE =
      Pattern.compile("(?:(\\d{1,6})-)?(\\d{1,9})(?::([0-5]?\\d))?(?::([0-5]?\\d))?");

  private TypedDuration() {}

  /** Infinite for {@code inf}. A bare number is seconds. */
  public static double seconds(String typed) {
    String text = typed.strip();
    Matcher face = CLOCK_FACE.matcher(text);
    if (!face.matches() || (face.group(1) == null && face.group(3) == null)) {
      return Fsd.parseSeconds(text);
    }
    if (face.group(1) == null && face.group(4) == null) {
      throw new FormatException(
          FormatException.quote(text)
              + " could be hours or minutes; write HOURS:MINUTES:SECONDS, or a unit as in 90m");
    }
    return ((part(face, 1) * 24 + part(face, 2)) * 60 + part(face, 3)) * 60 + part(face, 4);
  }

  /** Reads a time limit, in which a bare number is minutes. */
  public static double limitSeconds(String typed) {
    return seconds(typed) * (typed.strip().matches("\\+?[\\d.]+([eE][-+]?\\d+)?") ? 60 : 1);
  }

  private static double part(Matcher face, int group) {
    return Long.parseLong(Objects.toString(face.group(group), "0"));
  }
}
