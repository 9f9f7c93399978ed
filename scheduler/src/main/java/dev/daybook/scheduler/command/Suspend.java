package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.PreemptMode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;

/** Asks for a running job to be stopped until {@link Resume}. The reply does not wait for that. */
public record Suspend(Caller caller, JobId id) implements Command<JobId> {
  @Override
  public JobId execute(CommandContext context) {
    Job job = context.activeJob(caller, context.latest(id));
    if (job.state() != JobState.RUN || job.started() == null) {
      throw Rejection.invalid("job is not running");
    }
    if (job.bypassesScheduler()) {
      throw Rejection.invalid("job bypassed the scheduler, so it has no cores to give up");
    }
    if (job.isSuspended() || job.interruption().request() != null) {
      throw Rejection.invalid(
          job.isSuspended() ? "job is suspended already" : "job is giving way already");
    }
    return context
        .ledger()
        .post(
            job.id(),
            new JobEvent.Preempt(
                PreemptMode.SUSPEND, null, context.ledger().now(), caller.userid()))
        .id();
  }
}
