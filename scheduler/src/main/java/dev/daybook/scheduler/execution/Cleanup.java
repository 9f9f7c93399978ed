package dev.daybook.scheduler.execution;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;

/** Takes a job from CLEANUP to INACTIVE once nothing of it is left running. */
public final class Cleanup implements Manager {
  private final Ledger ledger;
  private final Scripts scripts;
  private final Housekeeper housekeeper;
  private final WorkQueue<JobId> done;

  public Cleanup(Ledger ledger, Scripts scripts, Housekeeper housekeeper) {
    this.housekeeper = housekeeper;
    this.scripts = scripts;
    this.ledger = ledger;
    this.done = new WorkQueue<>(ledger);
  }

  @Override
  public void recover(Job job) {
    if (isDone(job)) {
      done.add(job.id());
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (isDone(after) && !isDone(before)) {
      done.add(after.id());
    }
  }

  /** A reload may take away the epilog that a job was about to wait for. */
  @Override
  public void onCluster(ClusterEvent event) {
    if (event.type() == ClusterEventType.CONFIGURE) {
      ledger.state().holders().forEach(this::recover);
    }
  }

  @Override
  public Timestamp due() {
    return done.due();
  }

  @Override
  public void work() {
    done.drain(
        id -> {
          Job job = ledger.state().jobs().find(id);
          // A reload since then may have given it an epilog, whose end puts it here again.
          if (job == null || !isDone(job)) {
            return;
          }
          if (job.holdsResources()) {
            housekeeper.free(job);
          }
          ledger.post(id, JobEvent.Plain.CLEAN);
        });
  }

  private boolean isDone(Job job) {
    return job.state() == JobState.CLEANUP
        && (!job.holdsResources() || (job.isReleased() && scripts.mayFree(job)));
  }
}
