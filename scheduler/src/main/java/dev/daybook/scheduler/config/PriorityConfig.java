package dev.daybook.scheduler.config;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code [priority]} table.
 *
 * @param plugin given only for the type {@code COMMAND}
 * @param halfLife zero if usage never decays
 * @param banks each after its parent
 * @param requiresBank whether a user who is in no bank is refused
 */
public record PriorityConfig(
    Type type,
    @Nullable PluginConfig plugin,
    Duration period,
    Duration timeout,
    Duration halfLife,
    Duration maxAge,
    Map<Factor, Long> weights,
    List<Bank> banks,
    boolean requiresBank) {

  public enum Type {
    URGENCY,
    MULTIFACTOR,
    COMMAND
  }

  public enum Factor {
    AGE(10_000),
    FAIRSHARE(100_000),
    SIZE(1_000),
    QUEUE(10_000),
    URGENCY(10_000);

    private final long defaultWeight;

    Factor(long defaultWeight) {
      this.defaultWeight = defaultWeight;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The banks' users who are given by name, not by id. */
  public Set<String> namedUsers() {
    return banks.stream()
        .flatMap(bank -> bank.users().keySet().stream())
        .filter(user -> !user.matches("\\d{1,10}"))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  static PriorityConfig parse(Fields priority) {
    priority.allowOnly(
        "type",
        "command",
        "service",
        "period",
        "timeout",
        "half-life",
        "max-age",
        "weights",
        "banks",
        "require-bank");
    Type type = priority.parse("type", PriorityConfig::type, Type.URGENCY);
    PluginConfig plugin = PluginConfig.parse(priority, "command");
    if ((plugin != null) != (type == Type.COMMAND)) {
      throw priority.error(
          "type", "\"command\" needs a command or a service, and no other type takes one");
    }
    List<Bank> banks = Bank.parseAll(priority.optionalObject("banks"));
    boolean requiresBank = priority.bool("require-bank", false);
    if (requiresBank && banks.isEmpty()) {
      throw priority.error("require-bank", "there is no bank, so every job would be refused");
    }
    return new PriorityConfig(
        type,
        plugin,
        PluginConfig.period(priority, "period", Duration.ofMinutes(5)),
        PluginConfig.period(priority, "timeout", Duration.ofSeconds(30)),
        priority.parse("half-life", Fsd::parse, Duration.ofDays(7)),
        PluginConfig.period(priority, "max-age", Duration.ofDays(7)),
        weights(priority),
        banks,
        requiresBank);
  }

  private static Type type(String name) {
    return Arrays.stream(Type.values())
        .filter(type -> type.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new FormatException(
                    FormatException.quote(name) + " is not urgency, multifactor or command"));
  }

  private static Map<Factor, Long> weights(Fields priority) {
    Fields table = priority.optionalObject("weights");
    table.allowOnly(Arrays.stream(Factor.values()).map(Factor::label).toArray(String[]::new));
    Map<Factor, Long> weights = new EnumMap<>(Factor.class);
    for (Factor factor : Factor.values()) {
      weights.put(
          factor, table.integer(factor.label(), 0, JobEvent.Priority.MAX, factor.defaultWeight));
    }
    if (weights.values().stream().mapToLong(Long::longValue).sum() > JobEvent.Priority.MAX) {
      throw priority.error("weights", "they add up to more than " + JobEvent.Priority.MAX);
    }
    return Collections.unmodifiableMap(weights);
  }
}
