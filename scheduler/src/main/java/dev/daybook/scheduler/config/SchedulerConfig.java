package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;

/** The {@code [scheduler]} table. */
public record SchedulerConfig(Policy policy, int reservationDepth) {
  private static final int DEFAULT_DEPTH = 32;
  private static final int MAX_DEPTH = 1024;

  static SchedulerConfig parse(Fields scheduler) {
    scheduler.allowOnly("policy", "reservation-depth");
    return new SchedulerConfig(
        scheduler.parse("policy", Policy::parse, Policy.EASY),
        (int) scheduler.integer("reservation-depth", 1, MAX_DEPTH, DEFAULT_DEPTH));
  }

  public int bookingsPerQueue() {
    return switch (policy) {
      case FCFS -> 0;
      case EASY -> 1;
      case CONSERVATIVE -> reservationDepth;
    };
  }
}
