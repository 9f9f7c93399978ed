package dev.daybook.scheduler.execution;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.time.Duration;

/**
 * Runs the jobs that hold resources without a process. Their end follows from their start, so they
 * go on across a restart like real ones.
 */
public final class SimulatedExecutor implements AllocationManager {
  private static final int SIGALRM = 14;
  private static final int SIGTERM = 15;

  private final Ledger ledger;
  private final Scripts scripts;
  private final WorkQueue<JobId> toStartOrKill;
  private final Deadlines<JobId> ends;

  public SimulatedExecutor(Ledger ledger, Scripts scripts) {
    this.scripts = scripts;
    this.ledger = ledger;
    this.toStartOrKill = new WorkQueue<>(ledger);
    this.ends = new Deadlines<>(ledger);
  }

  @Override
  public void recover(Job job) {
    if (isOurs(job)) {
      toStartOrKill.add(job.id());
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    boolean affectsItsEnd =
        switch (event.type()) {
          case PROLOG_FINISH, RESOURCE_UPDATE, SUSPEND, RESUME -> true;
          default -> before.state() != after.state();
        };
    if (affectsItsEnd && isOurs(after)) {
      ends.clear(after.id());
      toStartOrKill.add(after.id());
    }
  }

  @Override
  public Timestamp due() {
    return Timestamp.min(toStartOrKill.due(), ends.earliest());
  }

  @Override
  public void work() {
    toStartOrKill.drain(this::startOrKill);
    ends.drain(ledger.now(), this::finish);
  }

  private void startOrKill(JobId id) {
    Job job = ledger.state().jobs().find(id);
    if (job == null || !isOurs(job)) {
      return;
    }
    if (job.state() == JobState.RUN) {
      if (scripts.mayStart(job) && !job.isSuspended()) {
        ends.set(id, endOf(job.started() == null ? ledger.post(id, JobEvent.Plain.START) : job));
      }
      return;
    }
    if (job.started() != null) {
      boolean timedOut =
          job.worstException() != null && job.worstException().exceptionType().equals("timeout");
      ledger.post(id, new JobEvent.Finish(timedOut ? SIGALRM : SIGTERM));
    }
    ledger.post(id, JobEvent.Release.ALL);
  }

  private void finish(JobId id) {
    Job job = ledger.state().job(id);
    // If both its end and its limit passed while the backend was down, the earlier one counts.
    if (!endOf(job).isAfter(job.expiration())) {
      ledger.post(
          id,
          JobEvent.Finish.at(
              endOf(job), ledger.now(), requireNonNull(job.jobspec().simulation()).waitStatus()));
      ledger.post(id, JobEvent.Release.ALL);
    }
  }

  /** When a started job's simulated work is done. */
  static Timestamp endOf(Job job) {
    Duration runTime = requireNonNull(job.jobspec().simulation()).runTime();
    return runTime.isZero()
        ? Timestamp.NEVER
        : requireNonNull(job.started()).plus(runTime).plus(job.interruption().pausedFor());
  }

  private static boolean isOurs(Job job) {
    return job.jobspec().simulation() != null
        && job.holdsResources()
        && !job.isReleased()
        && job.waitStatus().isEmpty();
  }
}
