package dev.daybook.scheduler.execution;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;

/**
 * Moves running jobs' expirations when the Flux instance's own moves. Each ends at its time limit
 * or with the instance, whichever is first.
 */
public final class InstanceLifetime implements AllocationManager {
  private final Ledger ledger;
  private final boolean attached;
  private final WorkQueue<JobId> jobs;

  public InstanceLifetime(Ledger ledger, Config config) {
    this.ledger = ledger;
    this.attached = config.attached();
    this.jobs = new WorkQueue<>(ledger);
  }

  @Override
  public void recover(Job job) {
    if (attached && job.state() == JobState.RUN) {
      jobs.add(job.id());
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.RESUME) {
      recover(after);
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event.type() == ClusterEventType.RESOURCE_UPDATE) {
      ledger.state().holders().forEach(this::recover);
    }
  }

  @Override
  public Timestamp due() {
    return jobs.due();
  }

  @Override
  public void work() {
    jobs.drain(this::adjust);
  }

  /** A suspended job's time stands still, so its turn comes when it resumes. */
  private void adjust(JobId id) {
    Job job = ledger.state().jobs().find(id);
    if (job == null || job.state() != JobState.RUN || job.isSuspended()) {
      return;
    }
    Timestamp expiration =
        Timestamp.min(
            job.endOfLimit(job.jobspec().duration(), false), ledger.state().endOfInstance());
    if (!expiration.equals(job.expiration())) {
      ledger.post(id, new JobEvent.ResourceUpdate(expiration));
    }
  }
}
