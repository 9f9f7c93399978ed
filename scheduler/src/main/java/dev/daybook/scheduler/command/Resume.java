package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;

/** Lets a suspended job go on as soon as its cores are free. */
public record Resume(Caller caller, JobId id) implements Command<JobId> {
  @Override
  public JobId execute(CommandContext context) {
    Job job = context.activeJob(caller, context.latest(id));
    if (job.state() != JobState.RUN || !job.isSuspended()) {
      throw Rejection.invalid("job is not suspended");
    }
    if (!job.interruption().wantsResume()) {
      context.ledger().post(job.id(), JobEvent.Plain.RESUME_REQUEST);
    }
    return job.id();
  }
}
