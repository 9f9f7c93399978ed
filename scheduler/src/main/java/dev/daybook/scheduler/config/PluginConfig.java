package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A site's plugin: a long-running command, or else the name of a Java service. */
public record PluginConfig(List<String> command, String service) {
  private static final Duration SHORTEST_PERIOD = Duration.ofMillis(10);

  static @Nullable PluginConfig parse(Fields table, String commandKey) {
    if (table.has(commandKey) && table.has("service")) {
      throw table.error("service", "give " + commandKey + " or service, not both");
    }
    if (table.has("service")) {
      return new PluginConfig(List.of(), table.text("service"));
    }
    return table.has(commandKey) ? new PluginConfig(command(table, commandKey), "") : null;
  }

  static List<String> command(Fields table, String key) {
    List<String> command = table.texts(key);
    if (command.isEmpty() || command.get(0).isEmpty()) {
      throw table.expected(key, "a program and its arguments, as a list");
    }
    return List.copyOf(command);
  }

  /** A duration that cannot sensibly be without limit, and that keeps a core busy if it is tiny. */
  static Duration period(Fields table, String key, Duration fallback) {
    Duration period = table.parse(key, Fsd::parse, fallback);
    if (period.compareTo(SHORTEST_PERIOD) < 0) {
      throw table.expected(key, "a finite duration of at least " + Fsd.format(SHORTEST_PERIOD));
    }
    return period;
  }
}
