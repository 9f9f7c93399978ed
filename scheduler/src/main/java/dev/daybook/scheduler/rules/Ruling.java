package dev.daybook.scheduler.rules;

import dev.daybook.scheduler.match.Demand;

/** What the rules say of a job in SCHED. */
public sealed interface Ruling {

  /** It may not start. */
  record Barred(Obstacle obstacle) implements Ruling {}

  /** It may start if there is room, and have room kept for it if there is none. */
  record MayWait(Demand demand) implements Ruling {}

  /**
   * Its user has too few nodes to spare, so no room is kept for it. It may still find some on
   * theirs.
   */
  record MayOnlyTry(Demand demand) implements Ruling {}
}
