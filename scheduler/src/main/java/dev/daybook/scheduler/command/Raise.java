package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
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
  public JobId execute(Context context) {
    JobEvent.Raised event = event(caller, type, severity, note);
    context.activeJob(caller, id, Rejection.Kind.NOT_FOUND);
    return context
        .ledger()
        .post(id, new JobEvent.Raised(type, severity, event.note(), event.userid(), waitStatus))
        .id();
  }

  static JobEvent.Raised event(Caller caller, String type, int severity, String note) {
    if (!TYPE.matcher(type).matches()) {
      throw Rejection.invalid("type: expected 1 to 64 characters, without spaces or \"=\"");
    }
    if (severity < JobEvent.Raised.FATAL || severity > JobEvent.Raised.MILDEST) {
      throw Rejection.invalid("severity: " + severity + " is not from 0 to 7");
    }
    return new JobEvent.Raised(type, severity, Notes.checked("note", note), caller.userid());
  }
}
