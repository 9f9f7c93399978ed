package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import java.util.regex.Pattern;

/**
 * Raises an exception on an active job. Cancelling is raising {@code cancel} at severity 0.
 *
 * @param waitStatus that of the task whose exit made a job shell raise it
 */
public record Raise(Caller caller, JobId id, String type, int severity, String note, int waitStatus)
    implements Command<JobId> {
  private static final Pattern TYPE = Pattern.compile("[^\\s=]{1,64}");

  public Raise(Caller caller, JobId id, String type, int severity, String note) {
    this(caller, id, type, severity, note, JobEvent.Raised.NO_STATUS);
  }

  @Override
  public JobId execute(CommandContext context) {
    JobEvent.Raised event = event(caller, type, severity, note);
    Job job =
        context.activeJob(
            caller,
            type.equals("cancel") ? context.latest(id) : context.whileRunning(id),
            Rejection.Kind.NOT_FOUND,
            "guests can only raise exceptions on their own jobs");
    if (context.allowances().admits(caller, job, event)) {
      context
          .ledger()
          .post(
              job.id(),
              new JobEvent.Raised(type, severity, event.note(), event.userid(), waitStatus));
    }
    return job.id();
  }

  public static JobEvent.Raised event(Caller caller, String type, int severity, String note) {
    // Scripts compare these two with Flux's, whole.
    if (!TYPE.matcher(type).matches()) {
      throw Rejection.invalid("invalid exception type");
    }
    if (severity < JobEvent.Raised.FATAL || severity > JobEvent.Raised.MILDEST) {
      throw Rejection.invalid("invalid exception severity");
    }
    return new JobEvent.Raised(type, severity, FreeText.checked("note", note), caller.userid());
  }
}
