package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;

/** Purges one inactive job or, unless forced, only checks that it could be. */
public record PurgeOne(Caller caller, JobId id, boolean force) implements Command<JobId> {
  @Override
  public JobId execute(CommandContext context) {
    caller.requireOwner();
    Job job = context.state().jobs().find(id);
    if (job == null) {
      throw new Rejection(Rejection.Kind.NOT_FOUND, "id not found");
    }
    if (job.state() != JobState.INACTIVE) {
      throw Rejection.invalid("cannot purge active job");
    }
    if (!context.purger().mayGo(id)) {
      throw Rejection.invalid(
          "its housekeeping runs, its replacement is active, or its dependents are still being released; try again later");
    }
    if (force) {
      context.ledger().post(id, JobEvent.Plain.PURGE);
    }
    return id;
  }
}
