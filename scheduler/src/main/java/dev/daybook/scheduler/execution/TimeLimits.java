package dev.daybook.scheduler.execution;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Phase;
import java.time.Duration;

/**
 * Raises {@code timeout} on a running job when its resources expire. Under Flux that is job-exec's
 * task, which has rules of its own, so this acts only if job-exec has plainly failed to.
 */
public final class TimeLimits implements AllocationManager {

  private static final Duration JOB_EXEC_PATIENCE = Duration.ofSeconds(30);

  private final Ledger ledger;
  private final boolean attached;
  private final Deadlines<JobId> limits;

  private final ExecutorDriver launcher;

  public TimeLimits(Ledger ledger, Config config, ExecutorDriver launcher) {
    this.launcher = launcher;
    this.attached = config.attached();
    this.ledger = ledger;
    this.limits = new Deadlines<>(ledger);
  }

  @Override
  public void recover(Job job) {
    if (job.isComputing()) {
      limits.set(job.id(), limitOf(job));
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (after.isComputing()) {
      if (!before.isComputing() || !limitOf(before).equals(limitOf(after))) {
        limits.set(after.id(), limitOf(after));
      }
    } else if (before.isComputing()) {
      limits.clear(after.id());
    }
  }

  @Override
  public Timestamp due() {
    return limits.earliest();
  }

  @Override
  public void work() {
    limits.drain(ledger.now(), this::expire);
  }

  /** job-exec may give a job back the time that its prolog took. */
  private Timestamp limitOf(Job job) {
    if (!attached && job.prolog() == Phase.RUNNING) {
      return Timestamp.NEVER;
    }
    if (!attached || job.jobspec().simulation() != null) {
      return job.expiration();
    }
    Timestamp started = job.started();
    return started == null
        ? Timestamp.NEVER
        : job.expiration()
            .plus(requireNonNull(job.entered(JobState.RUN)).until(started))
            .plus(JOB_EXEC_PATIENCE);
  }

  private void expire(JobId id) {
    Job job = ledger.state().job(id);
    if (job.jobspec().simulation() == null) {
      // The job may have ended in good time while the backend was down or stalled.
      launcher.confirm(job);
    } else if (job.started() == null || SimulatedExecutor.endOf(job).isAfter(job.expiration())) {
      stillThere(job);
    }
  }

  public void stillThere(Job job) {
    if (job.isComputing() && !limitOf(job).isAfter(ledger.now())) {
      ledger.raise(job.id(), "timeout", JobEvent.Raised.FATAL, "resource allocation expired");
    }
  }
}
