package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.JobtapConfig;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.depend.Schemes;
import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.schedule.AllocBypass;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes in a job, and replies with it. One that is refused never reaches the journal.
 *
 * @param givenId the id that Flux's job-ingest gave it, if it did; such a job may come twice
 */
public record Submit(
    Caller caller, Submission submission, int urgency, int flags, @Nullable JobId givenId)
    implements Command<Job> {
  private static final int NOTICE = 3;

  public Submit(Caller caller, Submission submission, int urgency, int flags) {
    this(caller, submission, urgency, flags, null);
  }

  @Override
  public Job execute(CommandContext context) {
    Ledger ledger = context.ledger();
    Job known = givenId == null ? null : context.state().jobs().find(givenId);
    if (known != null) {
      if (known.userid() != caller.userid()) {
        throw new Rejection(Rejection.Kind.CONFLICT, "id " + known.id().f58Plain() + " is taken");
      }
      return known;
    }
    context.allowances().requireRoomForJob(caller);
    if (ledger.room() != Log.Room.PLENTY) {
      throw Ledger.diskFull();
    }
    caller.requireUrgency(urgency, JobEvent.Urgency.DEFAULT);
    Jobspec jobspec = context.admission().admit(caller, submission.jobspec());
    Set<Prerequisite> prerequisites = Schemes.resolve(context.state(), caller.userid(), submission);
    boolean bypasses = bypassesScheduler(context, jobspec);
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
    if (bypasses) {
      ledger.post(id, new JobEvent.SetFlags(List.of(JobEvent.SetFlags.ALLOC_BYPASS)));
    }
    if (context.config().attached()
        && submission.dependencies().stream().anyMatch(each -> each.scheme().equals("after"))) {
      ledger.raise(
          id, "dependency", NOTICE, "the scheme after is deprecated in Flux; use afterstart");
    }
    for (Prerequisite prerequisite : prerequisites) {
      ledger.post(id, new JobEvent.DependencyAdd(prerequisite.description()));
    }
    ledger.post(id, JobEvent.Plain.VALIDATE);
    if (context.config().jobtap().has(JobtapConfig.SUBMIT_HOLD)
        && urgency != JobEvent.Urgency.HOLD) {
      ledger.post(id, new JobEvent.Urgency(JobEvent.Urgency.HOLD, ledger.owner()));
    }
    return context.state().job(id);
  }

  private boolean bypassesScheduler(CommandContext context, Jobspec jobspec) {
    boolean asks =
        context.config().jobtap().has(JobtapConfig.ALLOC_BYPASS)
            && AllocBypass.resourcesOf(jobspec, context.state().resources()).isPresent();
    if (asks && caller.userid() != context.ledger().owner()) {
      throw new Rejection(
          Rejection.Kind.DENIED,
          "Guest user cannot use alloc bypass; only the instance's owner may");
    }
    return asks;
  }
}
