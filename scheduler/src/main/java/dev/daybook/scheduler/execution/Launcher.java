package dev.daybook.scheduler.execution;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;

/** Tells the executor to start and to end real jobs, once the reason is durable. */
public final class Launcher implements Manager {
  private final Ledger ledger;
  private final JobExecutor executor;

  public Launcher(Ledger ledger, JobExecutor executor) {
    this.ledger = ledger;
    this.executor = executor;
  }

  @Override
  public void recover(Job job) {
    if (isOurs(job)) {
      ledger.afterCommit(
          job.state() == JobState.RUN ? () -> executor.start(job) : () -> executor.terminate(job));
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.PURGE
        && after.wasAllocated()
        && after.jobspec().simulation() == null) {
      ledger.afterCommit(() -> executor.forget(after));
    }
    if (before.state() == after.state() || !isOurs(after)) {
      return;
    }
    if (after.state() == JobState.RUN) {
      ledger.afterCommit(() -> executor.start(after));
    } else if (after.endedByException()) {
      ledger.afterCommit(() -> executor.terminate(after));
    }
  }

  public void signal(Job job, int signal) {
    if (isOurs(job)) {
      ledger.afterCommit(() -> executor.signal(job, signal));
    }
  }

  private static boolean isOurs(Job job) {
    return job.holdsResources() && !job.isReleased() && job.jobspec().simulation() == null;
  }
}
