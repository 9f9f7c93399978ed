package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.depend.Schemes;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes in a job. One that is refused never reaches the journal.
 *
 * @param givenId the id that Flux's job-ingest gave it, if it did; such a job may come twice
 */
public record Submit(
    Caller caller, Submission submission, int urgency, int flags, @Nullable JobId givenId)
    implements Command<JobId> {
  public Submit(Caller caller, Submission submission, int urgency, int flags) {
    this(caller, submission, urgency, flags, null);
  }

  @Override
  public JobId execute(Context context) {
    Ledger ledger = context.ledger();
    Job known = givenId == null ? null : context.state().jobs().find(givenId);
    if (known != null) {
      if (known.userid() != caller.userid()) {
        throw new Rejection(Rejection.Kind.CONFLICT, "id " + known.id().f58Plain() + " is taken");
      }
      return known.id();
    }
    if (ledger.room() != Log.Room.PLENTY) {
      throw Ledger.diskFull();
    }
    caller.requireUrgency(urgency, JobEvent.Urgency.DEFAULT);
    Jobspec jobspec = context.admission().admit(caller, submission.jobspec());
    Set<Prerequisite> prerequisites = Schemes.resolve(context.state(), caller.userid(), submission);
    byte[] secrets = submission.secrets();
    SecretsRef stored = secrets == null ? null : ledger.store(secrets);

    JobId id = givenId != null ? givenId : ledger.nextJobId();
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
