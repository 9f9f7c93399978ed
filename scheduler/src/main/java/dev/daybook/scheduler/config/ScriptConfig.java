package dev.daybook.scheduler.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A prolog, an epilog or housekeeping, with Flux's keys.
 *
 * @param timeout zero is none
 * @param perRank whether it runs on each of the job's nodes, where Flux can take it there
 * @param killTimeout how long it has there between TERM and KILL
 * @param cancelOnException whether a fatal exception of the job ends it
 */
public record ScriptConfig(
    List<String> command,
    Duration timeout,
    boolean perRank,
    Duration killTimeout,
    boolean cancelOnException) {
  public static final Duration DEFAULT_KILL_TIMEOUT = Duration.ofMinutes(1);
  private static final Duration MAX_KILL_TIMEOUT = Duration.ofDays(1);
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(30);

  /** The script that Flux ships reads this key from Flux's configuration. */
  private static final String FOR_THE_SCRIPT = "exit-on-first-error";

  static @Nullable ScriptConfig parse(Fields jobManager, String name) {
    if (!jobManager.has(name)) {
      return null;
    }
    Fields table = jobManager.object(name);
    allowOnly(
        table,
        "command",
        "timeout",
        "per-rank",
        "kill-timeout",
        "cancel-on-exception",
        FOR_THE_SCRIPT);
    double timeout =
        Durations.seconds(
            table, "timeout", "invalid " + name + " timeout", Fsd.seconds(DEFAULT_TIMEOUT));
    return new ScriptConfig(
        command(table, name),
        Double.isInfinite(timeout) ? Duration.ZERO : Fsd.ofSeconds(timeout),
        table.bool("per-rank", false),
        killTimeout(table),
        table.bool("cancel-on-exception", false));
  }

  static @Nullable ScriptConfig parseHousekeeping(Fields jobManager) {
    if (!jobManager.has("housekeeping")) {
      return null;
    }
    Fields table = jobManager.object("housekeeping");
    // Flux has given up the third, and still accepts it.
    allowOnly(table, "command", "release-after", "use-systemd-unit", FOR_THE_SCRIPT);
    return new ScriptConfig(
        command(table, "housekeeping"), Duration.ZERO, true, DEFAULT_KILL_TIMEOUT, false);
  }

  /** Sites' scripts know Flux's refusal of an unknown key by these words. */
  private static void allowOnly(Fields table, String... keys) {
    for (String key : table.keys()) {
      if (!List.of(keys).contains(key)) {
        throw table.error(
            key,
            "unknown key, so 1 object item is left unpacked: "
                + FormatException.shorten(key, 64)
                + "; expected one of "
                + String.join(", ", keys));
      }
    }
  }

  private static List<String> command(Fields table, String name) {
    if (!table.has("command")) {
      throw table.error(
          "command",
          "no command specified; the IMP is the default only under Flux, and exec.imp is undefined");
    }
    JsonNode words = table.node().path("command");
    if (!words.isArray()) {
      throw table.error("command", "a command must be an array: the program, then its arguments");
    }
    if (!words.valueStream().allMatch(JsonNode::isTextual)) {
      throw table.error("command", "malformed " + name + " command: put each word in quotes");
    }
    return PluginConfig.command(table, "command");
  }

  private static Duration killTimeout(Fields table) {
    double seconds = table.number("kill-timeout", Fsd.seconds(DEFAULT_KILL_TIMEOUT));
    if (!(seconds > 0 && seconds <= Fsd.seconds(MAX_KILL_TIMEOUT))) {
      throw table.expected("kill-timeout", "a number of seconds above zero, up to a day");
    }
    return Fsd.ofSeconds(seconds);
  }
}
