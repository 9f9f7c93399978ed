package dev.daybook.scheduler.depend;

import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;

/** Whether a job has met what another waits for. */
enum DependencyVerdict {
  WAIT(""),
  MET(""),
  NEVER_STARTED("job never started"),
  UNMEETABLE("can never be satisfied");

  final String failure;

  DependencyVerdict(String failure) {
    this.failure = failure;
  }

  boolean fails() {
    return !failure.isEmpty();
  }

  static DependencyVerdict of(Prerequisite.Kind kind, Job antecedent) {
    if (kind == Prerequisite.Kind.AFTER_START && antecedent.started() != null) {
      return MET;
    }
    if (antecedent.state() != JobState.INACTIVE) {
      return WAIT;
    }
    // A job that was cancelled in the queue has not failed: only afterany accepts it.
    if (kind != Prerequisite.Kind.AFTER_ANY && !antecedent.wasAllocated()) {
      return NEVER_STARTED;
    }
    boolean completed = antecedent.result() == JobResult.COMPLETED;
    return switch (kind) {
      case AFTER_START -> NEVER_STARTED;
      case AFTER_ANY -> MET;
      case AFTER_OK -> completed ? MET : UNMEETABLE;
      case AFTER_NOT_OK -> completed ? UNMEETABLE : MET;
      case AFTER_EXCEPT -> antecedent.endedByException() ? MET : UNMEETABLE;
      case BEGIN_TIME, SINGLETON -> throw new IllegalArgumentException(kind + " names no job");
    };
  }
}
