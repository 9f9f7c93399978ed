package dev.daybook.scheduler.dispatch;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Pauses an array when one of its jobs is refused. Its jobs are then tried one at a time, until one
 * is accepted, so that a refused array cannot keep the cluster on hold.
 */
final class ArrayPauses {
  /** A pause that no job has come to try for this long is of an array that has gone. */
  private static final Duration FORGOTTEN_AFTER = Duration.ofHours(1);

  private record Array(long userid, @Nullable String id) {
    Array(Job job) {
      this(job.userid(), job.jobspec().arrayId());
    }
  }

  private static final class Pause {
    int refusals;
    boolean mayProbe;
    @Nullable JobId probe;
  }

  private final Ledger ledger;
  private final Backoff backoff;
  private final Runnable onLifted;
  private final Map<Array, Pause> pauses = new HashMap<>();
  private final Deadlines<Array> ends;

  ArrayPauses(Ledger ledger, Backoff backoff, Runnable onLifted) {
    this.ledger = ledger;
    this.backoff = backoff;
    this.onLifted = onLifted;
    this.ends = new Deadlines<>(ledger);
  }

  boolean isPaused(Job job) {
    Pause pause = pauses.isEmpty() ? null : pauses.get(new Array(job));
    return pause != null && !pause.mayProbe;
  }

  void dispatched(Job job) {
    Pause pause = pauses.get(new Array(job));
    if (pause != null) {
      pause.mayProbe = false;
      pause.probe = job.id();
      ends.clear(new Array(job));
    }
  }

  /** Siblings that were in flight when the pause began say nothing new; only a probe does. */
  void refused(Job job) {
    Array array = new Array(job);
    if (array.id != null && (!pauses.containsKey(array) || isProbe(job))) {
      Pause pause = pauses.computeIfAbsent(array, unused -> new Pause());
      pause.probe = null;
      ends.set(array, ledger.now().plus(backoff.after(++pause.refusals)));
    }
  }

  void accepted(Job job) {
    if (isProbe(job)) {
      pauses.remove(new Array(job));
      onLifted.run();
    }
  }

  /** The job has left before its answer came, so another may be the probe. */
  void withdrawn(Job job) {
    if (isProbe(job)) {
      requireNonNull(pauses.get(new Array(job))).probe = null;
      ends.set(new Array(job), ledger.now());
    }
  }

  Timestamp due() {
    return ends.earliest();
  }

  void work() {
    ends.drain(
        ledger.now(),
        array -> {
          Pause pause = requireNonNull(pauses.get(array));
          if (pause.mayProbe) {
            pauses.remove(array);
          } else {
            pause.mayProbe = true;
            ends.set(array, ledger.now().plus(FORGOTTEN_AFTER));
            onLifted.run();
          }
        });
  }

  private boolean isProbe(Job job) {
    Pause pause = pauses.get(new Array(job));
    return pause != null && job.id().equals(pause.probe);
  }
}
