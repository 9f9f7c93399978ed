package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;

/** Changes a pending job's urgency (RFC 30), and replies with the old one. */
public record SetUrgency(Caller caller, JobId id, int urgency) implements Command<Integer> {
  @Override
  public Integer execute(CommandContext context) {
    Job job =
        context.activeJob(
            caller,
            context.latest(id),
            Rejection.Kind.INVALID,
            "guests can only reprioritize their own jobs");
    context.allowances().requireRoomToChange(caller, job);
    caller.requireUrgency(urgency, job.urgency());
    if (!job.state().isPending()) {
      throw Rejection.invalid("urgency cannot be changed once resources are allocated");
    }
    if (urgency != job.urgency()) {
      context.ledger().post(job.id(), new JobEvent.Urgency(urgency, caller.userid()));
    }
    return job.urgency();
  }
}
