package dev.daybook.statemachine.job;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where a running job stands with preemption and suspension.
 *
 * @param request one that has not been carried out yet
 * @param suspendedAt null unless it is suspended
 * @param wantsResume whether it goes on as soon as it can; one suspended by hand waits to be asked
 * @param pausedFor the length of the suspensions that are over
 */
public record Interruption(
    JobEvent.@Nullable Preempt request,
    @Nullable Timestamp suspendedAt,
    boolean swapped,
    boolean wantsResume,
    Duration pausedFor,
    @Nullable Timestamp resumedAt) {
  static final Interruption NONE = new Interruption(null, null, false, false, Duration.ZERO, null);

  Interruption requested(JobEvent.Preempt preempt) {
    return new Interruption(preempt, suspendedAt, swapped, wantsResume, pausedFor, resumedAt);
  }

  Interruption suspended(Timestamp time, JobEvent.Suspend suspend) {
    return new Interruption(
        null,
        time,
        suspend.swapped(),
        request != null && request.by() != null,
        pausedFor,
        resumedAt);
  }

  Interruption askedToResume() {
    return new Interruption(request, suspendedAt, swapped, true, pausedFor, resumedAt);
  }

  /** Resuming a job that never stopped withdraws the request. */
  Interruption resumed(Timestamp time) {
    return suspendedAt == null
        ? new Interruption(null, null, false, false, pausedFor, resumedAt)
        : new Interruption(null, null, false, false, pausedFor.plus(suspendedAt.until(time)), time);
  }
}
