package dev.daybook.scheduler.rules;

import dev.daybook.scheduler.match.Demand;

/** What the rules say of a job in SCHED. */
public sealed interface Ruling {

  /** The job may not start. */
  record Barred(Obstacle obstacle) implements Ruling {}

  /** The job may start if there is room, and have room booked for it if there is none. */
  record MayWait(Demand demand) implements Ruling {}

  /**
   * Some places would take the job past a quota, so no room is booked for it. It may still start on
   * nodes that its user has, or on small ones.
   */
  record MayOnlyTry(Demand demand) implements Ruling {}
}
