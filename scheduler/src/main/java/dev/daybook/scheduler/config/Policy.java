package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.FormatException;
import java.util.Arrays;

/** The backfill policy, which says what may start while a job ahead of it waits. */
public enum Policy {
  /** Nothing. */
  FCFS,
  /** Whatever does not delay the first waiting job of any queue. */
  EASY,
  /** Whatever delays none of the first few. */
  CONSERVATIVE;

  public static Policy parse(String name) {
    return Arrays.stream(values())
        .filter(policy -> policy.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new FormatException(
                    FormatException.quote(name) + " is not fcfs, easy or conservative"));
  }
}
