package dev.daybook.statemachine.jobspec;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import java.util.Optional;

/** A signal that a job wants some time before its limit: the shell option {@code signal}. */
public record TimeWarning(int signal, Duration timeLeft) {
  private static final int SIGUSR1 = 10;
  private static final int MAX_SIGNAL = 64;
  private static final double DEFAULT_SECONDS = 60;

  /** Takes a jobspec's shell options. The defaults are Flux's. */
  public static Optional<TimeWarning> read(Fields options) {
    if (!options.has("signal")) {
      return Optional.empty();
    }
    if (!options.node().path("signal").isObject()) {
      return options.integer("signal", 0, Integer.MAX_VALUE) == 0
          ? Optional.empty()
          : Optional.of(new TimeWarning(SIGUSR1, Fsd.ofSeconds(DEFAULT_SECONDS)));
    }
    Fields warning = options.object("signal");
    warning.allowOnly("signum", "timeleft");
    double seconds =
        warning.node().path("timeleft").isTextual()
            ? warning.parse("timeleft", Fsd::parseSeconds)
            : warning.number("timeleft", DEFAULT_SECONDS);
    if (seconds < 0 || Double.isInfinite(seconds)) {
      throw warning.expected("timeleft", "a finite duration");
    }
    return Optional.of(
        new TimeWarning(
            (int) warning.integer("signum", 1, MAX_SIGNAL, SIGUSR1), Fsd.ofSeconds(seconds)));
  }
}
