package dev.daybook.scheduler.rules;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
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

  /**
   * @param probe the one job that is being tried, if any
   */
  private record Pause(int refusals, Timestamp until, @Nullable JobId probe) {}

  private final StateView state;
  private final Backoff backoff;
  private final Consumer<Timestamp> onLift;
  private final Map<Array, Pause> pauses = new HashMap<>();
  private Timestamp lastTidied = Timestamp.EPOCH;

  ArrayPauses(StateView state, Backoff backoff, Consumer<Timestamp> onLift) {
    this.state = state;
    this.backoff = backoff;
    this.onLift = onLift;
  }

  Timestamp pausedUntil(Job job) {
    Pause pause = pauses.isEmpty() ? null : pauses.get(new Array(job));
    return pause == null ? Timestamp.EPOCH : pause.probe != null ? Timestamp.NEVER : pause.until;
  }

  void recover(Job job) {
    if (job.state().isPending()
        && refusalsOf(job) > 0
        && job.jobspec().arrayId() != null
        && !pauses.containsKey(new Array(job))) {
      pause(new Array(job), 1);
    }
  }

  void onJob(Job before, Job after, JobEvent event) {
    if (after.jobspec().arrayId() == null || (before.hold() == null && after.hold() == null)) {
      return;
    }
    forgetOldPauses();
    Array array = new Array(after);
    Pause pause = pauses.get(array);
    boolean wasRefused = refusalsOf(after) > refusalsOf(before);
    if (pause == null) {
      if (wasRefused) {
        pause(array, 1);
      }
    } else if (event.type() == JobEventType.DISPATCH) {
      pauses.put(array, new Pause(pause.refusals, pause.until, after.id()));
    } else if (after.hold() == null && after.id().equals(pause.probe)) {
      // Siblings that were in flight when the pause began say nothing new; only a probe does.
      if (wasRefused) {
        pause(array, pause.refusals + 1);
      } else {
        pauses.compute(
            array,
            (same, old) ->
                after.wasAllocated() ? null : new Pause(pause.refusals, state.time(), null));
        onLift.accept(state.time());
      }
    }
  }

  private void pause(Array array, int refusals) {
    Timestamp until = state.time().plus(backoff.after(refusals));
    pauses.put(array, new Pause(refusals, until, null));
    onLift.accept(until);
  }

  private void forgetOldPauses() {
    Timestamp longAgo = state.time().minus(FORGOTTEN_AFTER);
    if (lastTidied.isBefore(longAgo)) {
      lastTidied = state.time();
      pauses.values().removeIf(pause -> pause.probe == null && pause.until.isBefore(longAgo));
    }
  }

  private static int refusalsOf(Job job) {
    return job.refusal() == null ? 0 : job.refusal().refusals();
  }
}
