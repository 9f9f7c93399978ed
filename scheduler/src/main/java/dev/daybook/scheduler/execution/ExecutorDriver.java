package dev.daybook.scheduler.execution;

import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Phase;

/** Tells the executor what real jobs' processes should be doing, once the reason is durable. */
public final class ExecutorDriver implements AllocationManager {
  private final Ledger ledger;
  private final JobExecutor executor;
  private final Scripts scripts;

  public ExecutorDriver(Ledger ledger, JobExecutor executor, Scripts scripts) {
    this.ledger = ledger;
    this.executor = executor;
    this.scripts = scripts;
  }

  @Override
  public void recover(Job job) {
    if (!isOurs(job)) {
      return;
    }
    if (job.state() == JobState.CLEANUP) {
      ledger.afterCommit(() -> executor.terminate(job));
    } else if (scripts.mayStart(job)) {
      ledger.afterCommit(() -> executor.start(job));
      if (!job.isSuspended() && job.wasInterrupted()) {
        ledger.afterCommit(() -> executor.resume(job));
      }
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.PURGE && mayHaveLeftFiles(after)) {
      ledger.afterCommit(() -> executor.forget(after));
    } else if (!isOurs(after)) {
      return;
    } else if (scripts.mayStart(after) && !scripts.mayStart(before)) {
      ledger.afterCommit(() -> executor.start(after));
    } else if (before.state() != after.state() && after.endedByException()) {
      ledger.afterCommit(() -> executor.terminate(after));
    } else if (event.type() == JobEventType.RESUME) {
      ledger.afterCommit(() -> executor.resume(after));
    }
  }

  public void signal(Job job, int signal) {
    if (isOurs(job)) {
      ledger.afterCommit(() -> executor.signal(job, signal));
    }
  }

  /** Has the executor say whether a job is still there, since its end may be on its way to us. */
  public void confirm(Job job) {
    ledger.afterCommit(() -> executor.confirm(job));
  }

  public void suspend(Job job) {
    ledger.afterCommit(() -> executor.suspend(job));
  }

  private static boolean mayHaveLeftFiles(Job job) {
    boolean hadScripts = job.prolog() != Phase.NOT_BEGUN || job.epilog() != Phase.NOT_BEGUN;
    return job.wasAllocated() && (job.jobspec().simulation() == null || hadScripts);
  }

  private static boolean isOurs(Job job) {
    return job.holdsResources() && !job.isReleased() && job.jobspec().simulation() == null;
  }
}
