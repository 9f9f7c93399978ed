package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What stands between choosing a job's resources and starting it, and what follows its end.
 *
 * @param window how many calls of the hook may be in flight
 */
public record DispatchConfig(
    @Nullable PluginConfig hook,
    int window,
    Duration timeout,
    Duration maxBackoff,
    @Nullable Script prolog,
    @Nullable Script epilog) {
  private static final int DEFAULT_WINDOW = 4096;
  private static final int MAX_WINDOW = 65_536;

  /** A prolog or an epilog. A timeout of zero is none. */
  public record Script(List<String> command, Duration timeout) {
    static @Nullable Script parse(Fields jobManager, String key) {
      if (!jobManager.has(key)) {
        return null;
      }
      Fields table = jobManager.object(key);
      table.allowOnly("command", "timeout", "per-rank");
      return new Script(
          PluginConfig.command(table, "command"),
          table.parse("timeout", Fsd::parse, Duration.ofMinutes(30)));
    }
  }

  static DispatchConfig parse(Fields dispatch, Fields jobManager) {
    dispatch.allowOnly("hook", "service", "window", "timeout", "max-backoff");
    return new DispatchConfig(
        PluginConfig.parse(dispatch, "hook"),
        (int) dispatch.integer("window", 1, MAX_WINDOW, DEFAULT_WINDOW),
        PluginConfig.period(dispatch, "timeout", Duration.ofSeconds(30)),
        PluginConfig.period(dispatch, "max-backoff", Duration.ofMinutes(5)),
        Script.parse(jobManager, "prolog"),
        Script.parse(jobManager, "epilog"));
  }
}
