package dev.daybook.scheduler.config;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Sizes;
import java.time.Duration;

/**
 * A queue's limits: RFC 33's on one job, and ours on its memory and on all that one user has in the
 * queue.
 *
 * @param duration zero for none
 * @param memoryBytes zero for none
 */
public record QueueLimits(
    Size least, Size most, Duration duration, long memoryBytes, Quota perUser) {
  private static final long UNLIMITED = Integer.MAX_VALUE;

  static final QueueLimits NONE =
      new QueueLimits(
          new Size(0, 0, 0),
          new Size(UNLIMITED, UNLIMITED, UNLIMITED),
          Duration.ZERO,
          0,
          Quota.NONE);

  public record Size(long nodes, long cores, long gpus) {
    private Size overriddenBy(Fields size, long unlimited) {

      return new Size(
          count(size, "nnodes", nodes, unlimited),
          count(size, "ncores", cores, unlimited),
          count(size, "ngpus", gpus, unlimited));
    }
  }

  QueueLimits overriddenBy(Fields limits) {
    limits.allowOnly("job-size", "duration", "per-user");
    Fields size = limits.optionalObject("job-size");
    size.allowOnly("min", "max");
    Fields min = size.optionalObject("min");
    min.allowOnly("nnodes", "ncores", "ngpus");
    Fields max = size.optionalObject("max");
    max.allowOnly("nnodes", "ncores", "ngpus", "memory");
    return new QueueLimits(
        least.overriddenBy(min, 0),
        most.overriddenBy(max, UNLIMITED),
        limits.parse("duration", Fsd::parse, duration),
        memory(max, "memory", memoryBytes),
        perUser.overriddenBy(limits.optionalObject("per-user")));
  }

  /** A size with its unit, or -1 for none, which gives zero. */
  static long memory(Fields table, String key, long inherited) {
    JsonNode value = table.node().path(key);
    if (value.isIntegralNumber() && value.asLong() == -1) {
      return 0;
    }
    if (table.has(key) && !value.asText().matches("(?s).*[1-9].*[A-Za-z]\\s*")) {
      throw table.expected(key, "a size with its unit, such as \"4G\", or -1 for none");
    }
    return table.parse(key, Sizes::parseBytes, inherited);
  }

  /** As in Flux, -1 lifts a limit that the global policy sets. */
  private static long count(Fields table, String key, long inherited, long unlimited) {
    long value = table.integer(key, -1, UNLIMITED, inherited);
    return value < 0 ? unlimited : value;
  }
}
