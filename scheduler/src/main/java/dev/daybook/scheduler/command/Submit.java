package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.depend.Schemes;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.Set;

/** Takes in a job. One that is refused never reaches the journal. */
public record Submit(Caller caller, Submission submission, int urgency, int flags)
    implements Command<JobId> {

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

    JobId id = ledger.nextJobId();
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
}
