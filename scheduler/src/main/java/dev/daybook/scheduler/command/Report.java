package dev.daybook.scheduler.command;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.OptionalInt;

/**
 * News of a job from the executor or a plugin. It cannot be refused, and may come late or twice, so
 * each kind checks whether it still says anything new.
 */
public sealed interface Report {
  JobId id();

  void record(Context context, Job job);

  record Started(JobId id) implements Report {
    @Override
    public void record(Context context, Job job) {
      if (isExecuting(job) && job.started() == null) {
        context.ledger().post(id, JobEvent.Plain.START);
      }
      context.timeLimits().heardOf(job);
    }
  }

  record Failed(JobId id, String type, String note) implements Report {
    @Override
    public void record(Context context, Job job) {
      if (job.state() == JobState.RUN) {
        context.ledger().raise(id, type, JobEvent.Raised.FATAL, note);
      }
    }
  }

  /** Nothing of the job is left. It has no status if it never started, or if that was lost. */
  record Ended(JobId id, OptionalInt waitStatus) implements Report {
    @Override
    public void record(Context context, Job job) {
      if (!isExecuting(job)) {
        return;
      }
      if (waitStatus.isPresent()) {
        context.ledger().post(id, new JobEvent.Finish(waitStatus.getAsInt()));
      } else if (job.state() == JobState.RUN) {
        context
            .ledger()
            .raise(id, "exec", JobEvent.Raised.FATAL, "the job ended without an exit status");
      }
      context.ledger().post(id, JobEvent.Release.ALL);
    }
  }

  record Priority(JobId id, long priority) implements Report {
    @Override
    public void record(Context context, Job job) {
      context.prioritizer().assign(job, priority);
    }
  }

  private static boolean isExecuting(Job job) {
    return job.holdsResources() && !job.isReleased();
  }
}
