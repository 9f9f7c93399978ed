package dev.daybook.statemachine.job;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * What has befallen a job beyond waiting its turn. It is kept apart so that a restart or a new
 * priority, which copies every job in the queue, copies and traces half as much. It is as immutable
 * as its job.
 */
final class JobDetails implements Cloneable {
  static final int NO_STATUS = -1;

  /** Shared by the jobs that have only waited. */
  static final JobDetails QUIET = new JobDetails();

  JobEvent.@Nullable Alloc alloc;
  Timestamp expiration = Timestamp.NEVER;
  boolean released;
  boolean bypassesScheduler;
  @Nullable Occupancy occupancy;
  Phase prolog = Phase.NOT_BEGUN;
  Phase epilog = Phase.NOT_BEGUN;
  JobEvent.@Nullable Dispatch hold;
  JobEvent.@Nullable DispatchReject refusal;
  Interruption interruption = Interruption.NONE;

  /** The latest link in its line of requeued jobs: from it if it was requeued, or else to it. */
  JobEvent.@Nullable Requeue requeue;

  JobEvent.@Nullable Measured usage;
  JobEvent.@Nullable Imported imported;
  int waitStatus = NO_STATUS;
  boolean succeeded;
  boolean endedByException;
  JobEvent.@Nullable Raised worstException;
  @Nullable Timestamp enteredRun;
  @Nullable Timestamp enteredCleanup;
  @Nullable Timestamp prologEnded;
  @Nullable Timestamp started;

  /** The job's memos of both kinds, from the first volatile one on, without their times. */
  @Nullable Eventlog recentMemos;

  JobDetails copy() {
    try {
      return (JobDetails) clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }
}
