package dev.daybook.cli.submit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.TypedDuration;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.Locale;

/** Reads {@code --signal [SIG][@TIME]}, with Flux's defaults. */
final class SignalOption {
  /** As Linux numbers them, from 1. */
  private static final List<String> NAMES =
      List.of(
          "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
              .split(" ", -1));

  private static final int MAX_NUMBER = 64;

  private SignalOption() {}

  /** Gives the shell option {@code signal}. */
  static ObjectNode parse(String typed) {
    String[] parts = typed.strip().split("@", 2);
    String name =
        parts[0].isEmpty() ? "USR1" : parts[0].toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
    int number = name.matches("\\d{1,2}") ? Integer.parseInt(name) : NAMES.indexOf(name) + 1;
    if (number < 1 || number > MAX_NUMBER) {
      throw new FormatException(
          FormatException.quote(parts[0]) + " is not a signal; write one as in USR1@60s");
    }
    double seconds = parts.length == 1 ? 60 : TypedDuration.seconds(parts[1]);
    if (Double.isInfinite(seconds)) {
      throw new FormatException("expected a finite time after @");
    }
    return Json.object().put("signum", number).put("timeleft", seconds);
  }
}
