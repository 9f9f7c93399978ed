package dev.daybook.statemachine.job;

import dev.daybook.statemachine.format.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * An immutable list of times. Lists that are extended by the same time, one after another, come out
 * as one object, so the jobs that went through the same restarts together keep those times once.
 */
final class Instants {
  static final Instants NONE = new Instants(null, Timestamp.EPOCH);

  final @Nullable Instants earlier;
  final Timestamp last;
  final int size;

  /**
   * A cache of the last extension, which other jobs can share. Threads that race for it lose only
   * some sharing.
   */
  private @Nullable Instants extended;

  private Instants(@Nullable Instants earlier, Timestamp last) {
    this.earlier = earlier;
    this.last = last;
    this.size = earlier == null ? 0 : earlier.size + 1;
  }

  Instants then(Timestamp time) {
    Instants next = extended;
    if (next == null || !next.last.equals(time)) {
      next = new Instants(this, time);
      extended = next;
    }
    return next;
  }

  Timestamp[] toArray() {
    Timestamp[] times = new Timestamp[size];
    for (Instants list = this; list.earlier != null; list = list.earlier) {
      times[list.size - 1] = list.last;
    }
    return times;
  }
}
