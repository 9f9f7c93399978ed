package dev.daybook.scheduler.config;

import dev.daybook.statemachine.event.PreemptMode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A queue's part in preemption.
 *
 * @param mode how its jobs give way to those of a higher tier; null if they do not
 */
public record PreemptConfig(
    int tier, @Nullable PreemptMode mode, Duration grace, int checkpointSignal) {
  private static final int SIGUSR1 = 10;
  private static final int MAX_TIER = 65_535;
  private static final int MAX_SIGNAL = 64;

  static final PreemptConfig NONE = new PreemptConfig(0, null, Duration.ZERO, SIGUSR1);

  PreemptConfig overriddenBy(Fields queue) {
    boolean off = queue.text("preempt-mode", "").equalsIgnoreCase("off");
    double graceSeconds = queue.parse("grace-time", Fsd::parseSeconds, Fsd.seconds(grace));
    if (Double.isInfinite(graceSeconds)) {
      throw queue.expected("grace-time", "a finite duration");
    }
    return new PreemptConfig(
        (int) queue.integer("tier", 0, MAX_TIER, tier),
        off
            ? null
            : queue.has("preempt-mode") ? queue.parse("preempt-mode", PreemptMode::parse) : mode,
        Fsd.ofSeconds(graceSeconds),
        (int) queue.integer("checkpoint-signal", 1, MAX_SIGNAL, checkpointSignal));
  }
}
