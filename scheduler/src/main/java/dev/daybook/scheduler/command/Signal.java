package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;

/** Sends a signal to a running job's tasks. */
public record Signal(Caller caller, JobId id, int signal) implements Command<JobId> {
  @Override
  public JobId execute(CommandContext context) {
    Job job =
        context.activeJob(
            caller,
            context.whileRunning(id),
            Rejection.Kind.INVALID,
            "guests may only send signals to their own jobs");
    // In CLEANUP too: that is how job-exec kills tasks that ignore TERM.
    if (!job.state().isRunning()) {
      throw Rejection.invalid("job is not running");
    }
    context.launcher().signal(job, signal);
    return id;
  }
}
