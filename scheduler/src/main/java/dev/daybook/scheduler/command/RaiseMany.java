package dev.daybook.scheduler.command;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.List;

/**
 * Raises one exception on each of some jobs that is still in one of some states, and counts them.
 * The caller chooses them from a cut, on its own thread, and sends a batch at a time.
 */
public record RaiseMany(
    Caller caller, List<JobId> ids, int stateMask, String type, int severity, String note)
    implements Command<Integer> {
  @Override
  public Integer execute(CommandContext context) {
    JobEvent.Raised event = Raise.event(caller, type, severity, note);
    List<Job> jobs =
        ids.stream()
            .map(context.state().jobs()::find)
            .filter(job -> job != null && job.state().isIn(stateMask & JobState.ACTIVE))
            .toList();
    jobs.forEach(caller::requireAccess);
    List<Job> admitted =
        jobs.stream().filter(job -> context.allowances().admits(caller, job, event)).toList();
    admitted.forEach(job -> context.ledger().post(job.id(), event));
    return admitted.size();
  }
}
