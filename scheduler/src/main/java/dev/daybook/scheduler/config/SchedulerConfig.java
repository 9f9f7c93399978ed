package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;

/** The {@code [scheduler]} table. */
public record SchedulerConfig(
    Policy policy,
    int reservationDepth,
    boolean assumeSwap,
    int preemptReorderCount,
    boolean preemptStrictOrder) {
  private static final int MAX_REORDERS = 64;
  private static final int DEFAULT_DEPTH = 32;
  private static final int MAX_DEPTH = 1024;

  static SchedulerConfig parse(Fields scheduler) {
    scheduler.allowOnly(
        "policy",
        "reservation-depth",
        "assume-swap",
        "preempt-reorder-count",
        "preempt-strict-order");
    return new SchedulerConfig(
        scheduler.parse("policy", Policy::parse, Policy.EASY),
        (int) scheduler.integer("reservation-depth", 1, MAX_DEPTH, DEFAULT_DEPTH),
        scheduler.bool("assume-swap", false),
        (int) scheduler.integer("preempt-reorder-count", 0, MAX_REORDERS, 1),
        scheduler.bool("preempt-strict-order", false));
  }

  public int bookingsPerQueue() {
    return switch (policy) {
      case FCFS -> 0;
      case EASY -> 1;
      case CONSERVATIVE -> reservationDepth;
    };
  }
}
