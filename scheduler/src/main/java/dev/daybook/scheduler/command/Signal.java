package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;

/** Sends a signal to a running job's tasks. */
public record Signal(Caller caller, JobId id, int signal) implements Command<JobId> {
  @Override
  public JobId execute(Context context) {
    Job job = context.activeJob(caller, id, Rejection.Kind.INVALID);
    if (job.state() != JobState.RUN) {
      throw Rejection.invalid("job is not running");
    }
    context.launcher().signal(job, signal);
    return id;
  }
}
