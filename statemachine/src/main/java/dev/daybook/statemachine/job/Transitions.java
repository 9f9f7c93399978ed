package dev.daybook.statemachine.job;

import static dev.daybook.statemachine.job.JobState.CLEANUP;
import static dev.daybook.statemachine.job.JobState.DEPEND;
import static dev.daybook.statemachine.job.JobState.INACTIVE;
import static dev.daybook.statemachine.job.JobState.NEW;
import static dev.daybook.statemachine.job.JobState.PRIORITY;
import static dev.daybook.statemachine.job.JobState.RUN;
import static dev.daybook.statemachine.job.JobState.SCHED;

import dev.daybook.statemachine.event.JobEvent;
import org.jspecify.annotations.Nullable;

/** RFC 21's diagram: the states in which each event may occur, and where it leads. */
final class Transitions {
  private Transitions() {}

  /** The state after the event, or null if the event cannot occur in this one. */
  static @Nullable JobState next(JobState state, JobEvent event) {
    return switch (event.type()) {
      case VALIDATE -> state == NEW ? DEPEND : null;
      case DEPEND -> state == DEPEND ? PRIORITY : null;
      case PRIORITY -> state == PRIORITY || state == SCHED ? SCHED : null;
      case ALLOC -> state == SCHED ? RUN : null;
      case FINISH -> state.isRunning() ? CLEANUP : null;
      case CLEAN -> state == CLEANUP ? INACTIVE : null;

      case FLUX_RESTART, URGENCY, JOBSPEC_UPDATE ->
          state == SCHED ? PRIORITY : stay(state, state != INACTIVE);
      case EXCEPTION ->
          state.isActive() && ((JobEvent.Raised) event).isFatal()
              ? CLEANUP
              : stay(state, state != INACTIVE);

      case SUBMIT -> null; // It creates the job, and cannot happen to one that exists.
      case INVALIDATE, IMPORT -> stay(state, state == NEW);
      case DEPENDENCY_ADD, DEPENDENCY_REMOVE -> stay(state, state == NEW || state == DEPEND);
      case PROLOG_START, PROLOG_FINISH, START, RESOURCE_UPDATE, RELEASE, DISPLACE, USAGE ->
          stay(state, state.isRunning());
      // When a prolog fails, Flux can start the epilog before it logs the exception.
      case EPILOG_START, EPILOG_FINISH -> stay(state, state.isRunning());
      case FREE -> stay(state, state == CLEANUP);
      case SET_FLAGS, MEMO, VOLATILE_MEMO, OTHER -> stay(state, state != INACTIVE);
      case ESTIMATE, DISPATCH, DISPATCH_REJECT -> stay(state, state == SCHED);
      case PREEMPT, SUSPEND, RESUME_REQUEST, RESUME -> stay(state, state == RUN);
      case REQUEUE -> stay(state, state == NEW || state == RUN);
      case PURGE -> stay(state, state == INACTIVE);
    };
  }

  private static @Nullable JobState stay(JobState state, boolean allowed) {
    return allowed ? state : null;
  }
}
