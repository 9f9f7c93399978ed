package dev.daybook.replay.why;

import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One job's wait, as intervals that follow each other without a gap. */
final class JobWait {
  /** Less than this with no cause, or waiting for a plugin, is the job manager at its work. */
  private static final Duration HANDLING = Duration.ofMillis(250);

  /** The steps on the way to a job's first priority. */
  static final Reason INTAKE = new Reason(Cause.PRIORITY, "being taken in");

  static final Reason HOOK_CALL = new Reason(Cause.RUN_HOOK, "waiting for the run hook's answer");

  private final List<Interval> closed = new ArrayList<>();
  private Timestamp since;
  private Reason reason = new Reason(Cause.UNKNOWN, "the history of this time is not kept");

  JobWait(Timestamp submitted) {
    this.since = submitted;
  }

  void note(Timestamp time, Reason next) {
    if (reason.continuesAs(next)) {
      reason = reason.joinedWith(next);
      return;
    }
    Timestamp at = Timestamp.max(time, since);
    add(closed, new Interval(since, at, reason));
    since = at;
    reason = next;
  }

  List<Interval> until(Timestamp end) {
    List<Interval> all = new ArrayList<>(closed);
    add(all, new Interval(since, Timestamp.max(since, end), reason));
    if (all.size() == 1 && isHandling(all.get(0)) && all.get(0).reason().cause() == Cause.UNKNOWN) {
      // The whole wait was a moment of intake, so there is no neighbour to join and nothing to
      // explain.
      return List.of(new Interval(all.get(0).from(), all.get(0).to(), INTAKE));
    }
    return all;
  }

  /** A moment of handling joins its neighbour, so that it does not cut one reason in two. */
  private static void add(List<Interval> intervals, Interval next) {
    if (next.from().equals(next.to())) {
      return;
    }
    Interval last = intervals.isEmpty() ? null : intervals.get(intervals.size() - 1);
    if (last == null
        || !(isHandling(last) || isHandling(next) || last.reason().continuesAs(next.reason()))) {
      intervals.add(next);
    } else {
      Reason both =
          isHandling(next)
              ? last.reason()
              : isHandling(last) ? next.reason() : last.reason().joinedWith(next.reason());
      intervals.set(intervals.size() - 1, new Interval(last.from(), next.to(), both));
    }
  }

  private static boolean isHandling(Interval interval) {
    Cause cause = interval.reason().cause();
    return (cause == Cause.UNKNOWN
            || cause == Cause.PRIORITY
            || interval.reason().equals(HOOK_CALL))
        && interval.from().until(interval.to()).compareTo(HANDLING) < 0;
  }
}
