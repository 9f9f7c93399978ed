package dev.daybook.scheduler.purge;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;

/**
 * Says when something is old enough to be removed. The elapsed time and the wall clock must agree
 * on that, so a wrong clock removes nothing.
 *
 * @param doubtedUntil see {@code Timeline}
 */
public record AgeCutoffs(Ledger ledger, Timestamp doubtedUntil) {

  /** When what happened at an instant will have reached an age. */
  Timestamp reachedAt(Timestamp then, Duration age) {
    ClockOffsets clock = ledger.state().clock();
    Timestamp byItsDate = clock.toWall(then).minus(clock.current());
    // A date in the future was given by a wrong clock, and says nothing.
    return (byItsDate.isAfter(ledger.now()) ? then : Timestamp.max(then, byItsDate)).plus(age);
  }

  boolean areDoubted() {
    return ledger.now().isBefore(doubtedUntil);
  }

  /** The last date, by the wall clock, that has reached an age. */
  public Timestamp oldDate(Duration age) {
    ClockOffsets clock = ledger.state().clock();
    return areDoubted()
        ? Timestamp.EPOCH
        : Timestamp.min(
            clock.toWall(ledger.now()).minus(age), clock.toWall(ledger.now().minus(age)));
  }
}
