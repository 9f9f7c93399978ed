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

  /**
   * A prolog or an epilog, with Flux's keys.
   *
   * @param timeout zero is none
   * @param perRank whether it runs on each of the job's nodes, where Flux can take it there
   * @param killTimeout how long it has there between TERM and KILL
   * @param cancelOnException whether a fatal exception of the job ends it
   */
  public record Script(
      List<String> command,
      Duration timeout,
      boolean perRank,
      Duration killTimeout,
      boolean cancelOnException) {
    public static final Duration DEFAULT_KILL_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration MAX_KILL_TIMEOUT = Duration.ofDays(1);

    static @Nullable Script parse(Fields jobManager, String key) {
      if (!jobManager.has(key)) {
        return null;
      }
      Fields table = jobManager.object(key);
      // The last is for the script that Flux ships, which reads it from Flux's configuration.
      table.allowOnly(
          "command",
          "timeout",
          "per-rank",
          "kill-timeout",
          "cancel-on-exception",
          "exit-on-first-error");
      if (!table.has("command")) {
        throw table.error(
            "command",
            "is required; for Flux's default, give [\"/path/to/flux-imp\", \"run\", \""
                + key
                + "\"]");
      }
      boolean cancelOnException = table.bool("cancel-on-exception", false);
      if (cancelOnException && key.equals("epilog")) {
        throw table.error(
            "cancel-on-exception", "would let users cut their jobs' epilog short; remove it");
      }
      return new Script(
          PluginConfig.command(table, "command"),
          table.parse("timeout", Fsd::parse, Duration.ofMinutes(30)),
          table.bool("per-rank", false),
          killTimeout(table),
          cancelOnException);
    }

    private static Duration killTimeout(Fields table) {
      double seconds = table.number("kill-timeout", Fsd.seconds(DEFAULT_KILL_TIMEOUT));
      if (!(seconds > 0 && seconds <= Fsd.seconds(MAX_KILL_TIMEOUT))) {
        throw table.expected("kill-timeout", "a number of seconds above zero, up to a day");
      }
      return Fsd.ofSeconds(seconds);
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
