package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.FluxEvents;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.regex.Pattern;

/**
 * Adds an event to an active job's eventlog, for {@code flux job post-event}. One of RFC 21's is
 * taken only if Daybook can act on it: the others follow from what happens to the job.
 */
public record PostEvent(Caller caller, JobId id, String name, Fields details)
    implements Command<JobId> {
  private static final Pattern NAME = Pattern.compile("[^\\s\\p{Cc}]{1,64}");

  @Override
  public JobId execute(CommandContext context) {
    Job job = context.activeJob(caller, context.whileRunning(id));
    if (!NAME.matcher(name).matches()) {
      throw Rejection.invalid("name: expected 1 to 64 characters, without spaces");
    }
    String json = FreeText.checked("context", details.node());
    return switch (FluxEvents.typeOf(name, details)) {
      case OTHER -> context.ledger().post(job.id(), new JobEvent.Other(name, json)).id();
      case MEMO -> new AddMemo(caller, id, details.node(), false).execute(context);
      case EXCEPTION ->
          new Raise(caller, id, details.text("type"), number("severity"), details.text("note", ""))
              .execute(context);
      case URGENCY -> {
        new SetUrgency(caller, id, number("urgency")).execute(context);
        yield id;
      }
      case DEPENDENCY_REMOVE -> removeDependency(context, job, details.text("description"));
      default -> throw Rejection.invalid("Daybook posts " + name + " itself, when it happens");
    };
  }

  private int number(String key) {
    return (int) details.integer(key, 0, Integer.MAX_VALUE);
  }

  private JobId removeDependency(CommandContext context, Job job, String description) {
    if (job.state() != JobState.DEPEND || !job.openDependencies().contains(description)) {
      throw Rejection.invalid("the job does not wait for " + FormatException.quote(description));
    }
    return context.ledger().post(job.id(), new JobEvent.DependencyRemove(description)).id();
  }
}
