package dev.daybook.scheduler.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;

/** Adds to an active job's user annotations. A null value removes its key. */
public record AddMemo(Caller caller, JobId id, ObjectNode memo, boolean isVolatile)
    implements Command<JobId> {
  @Override
  public JobId execute(CommandContext context) {
    String json = FreeText.checked("memo", memo);
    Job job =
        context.activeJob(
            caller,
            context.whileRunning(id),
            Rejection.Kind.NOT_FOUND,
            "guests can only add a memo to their own jobs");
    context.allowances().requireRoomToChange(caller, job);
    return context.ledger().post(job.id(), new JobEvent.Memo(json, isVolatile)).id();
  }
}
