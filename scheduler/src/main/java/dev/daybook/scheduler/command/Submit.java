package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.depend.Schemes;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.state.State;
import java.util.Set;

/** Takes in a job. One that is refused never reaches the journal. */
public record Submit(Caller caller, Submission submission, int urgency, int flags)
    implements Command<JobId> {
  /** RFC 19 puts the milliseconds since the instance began above these bits. */
  private static final int ID_TIME_SHIFT = 24;

  @Override
  public JobId execute(Context context) {
    Ledger ledger = context.ledger();
    if (ledger.room() != Log.Room.PLENTY) {
      throw Ledger.diskFull();
    }
    caller.requireUrgency(urgency, JobEvent.Urgency.DEFAULT);
    Jobspec jobspec = context.admission().admit(caller, submission.jobspec());
    Set<Prerequisite> prerequisites = Schemes.resolve(context.state(), caller.userid(), submission);
    byte[] secrets = submission.secrets();
    SecretsRef stored = secrets == null ? null : ledger.store(secrets);

    JobId id = nextId(context.state(), ledger.now());
    ledger.post(
        id,
        new JobEvent.Submit(
            caller.userid(),
            urgency,
            flags,
            jobspec,
            submission.name(),
            submission.arrayIndex(),
            stored));
    for (Prerequisite prerequisite : prerequisites) {
      ledger.post(id, new JobEvent.DependencyAdd(prerequisite.description()));
    }
    ledger.post(id, JobEvent.Plain.VALIDATE);
    return id;
  }

  /** Above every id ever given, whatever the clock does. */
  private static JobId nextId(State state, Timestamp now) {
    long byClock = state.origin().until(now).toMillis() << ID_TIME_SHIFT;
    return new JobId(Math.max(byClock, state.lastId().value() + 1));
  }
}
