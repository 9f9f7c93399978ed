package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;

/** The most that one user, or one bank, may have at once. What it does not name is not limited. */
public record Quota(Map<Measure, Long> limits) {
  public static final long UNLIMITED = Integer.MAX_VALUE;
  static final Quota NONE = new Quota(Map.of());

  public enum Measure {
    RUNNING_JOBS("running-jobs", "running job(s)"),
    NODES("nnodes", "node(s)"),
    CORES("ncores", "core(s)"),
    GPUS("ngpus", "GPU(s)"),
    PENDING_JOBS("pending-jobs", "pending job(s)"),
    ACTIVE_JOBS("active-jobs", "active job(s)");

    private final String key;
    private final String unit;

    Measure(String key, String unit) {
      this.key = key;
      this.unit = unit;
    }

    public String key() {
      return key;
    }

    public String unit() {
      return unit;
    }
  }

  public long most(Measure measure) {
    return limits.getOrDefault(measure, UNLIMITED);
  }

  public boolean limitsAnything() {
    return !limits.isEmpty();
  }

  /** As in Flux, -1 lifts a limit that would be inherited. */
  Quota overriddenBy(Fields table, String... otherKeys) {
    table.allowOnly(
        Stream.concat(Stream.of(Measure.values()).map(Measure::key), Stream.of(otherKeys))
            .toArray(String[]::new));
    Map<Measure, Long> merged = new EnumMap<>(Measure.class);
    for (Measure measure : Measure.values()) {
      long most = table.integer(measure.key, -1, UNLIMITED, most(measure));
      if (most >= 0 && most < UNLIMITED) {
        merged.put(measure, most);
      }
    }
    return new Quota(Collections.unmodifiableMap(merged));
  }
}
