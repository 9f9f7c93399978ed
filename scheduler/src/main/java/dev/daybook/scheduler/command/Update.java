package dev.daybook.scheduler.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.time.Duration;
import java.util.Objects;

/**
 * Changes a pending job's duration or queue, or a running job's time limit.
 *
 * @param changes new values by dotted key, as in {@code jobspec-update}
 */
public record Update(Caller caller, JobId id, ObjectNode changes) implements Command<JobId> {
  private static final String DURATION = "attributes.system.duration";
  private static final String QUEUE = "attributes.system.queue";

  @Override
  public JobId execute(Context context) {
    Job job = context.activeJob(caller, id, Rejection.Kind.NOT_FOUND);
    if (changes.isEmpty()) {
      throw Rejection.invalid("updates: nothing to change");
    }
    changes
        .properties()
        .forEach(
            change -> {
              if (!change.getKey().equals(DURATION) && !change.getKey().equals(QUEUE)) {
                throw Rejection.invalid(
                    "update of "
                        + FormatException.quote(change.getKey())
                        + " not supported; only duration and queue can change");
              }
              if (change.getValue().isNull()) {
                throw Rejection.invalid(change.getKey() + ": expected a value");
              }
            });
    Jobspec updated = job.jobspec().updated(changes);
    JobEvent event = new JobEvent.JobspecUpdate(Json.text(changes), updated);
    if (job.state().isPending()) {
      context.admission().readmit(caller, job, updated);
      context.ledger().post(id, event);
    } else {
      Timestamp expiration = newExpiration(job, updated.duration(), context.ledger());
      context.ledger().post(id, event);
      context.ledger().post(id, new JobEvent.ResourceUpdate(expiration));
    }
    return id;
  }

  private Timestamp newExpiration(Job job, Duration duration, Ledger ledger) {
    if (job.state() != JobState.RUN || changes.has(QUEUE)) {
      throw Rejection.invalid(
          job.state() == JobState.RUN ? "a running job cannot change its queue" : "job is ending");
    }
    Timestamp expiration = Timestamp.min(job.endOfLimit(duration), ledger.state().endOfInstance());
    if (!duration.isZero() && job.endOfLimit(duration).isAfter(expiration)) {
      throw Rejection.invalid(
          DURATION
              + ": the job would outlast the Flux instance, which ends at "
              + ledger.state().expiration());
    }
    if (expiration.isAfter(job.expiration()) && !caller.isOwner()) {
      throw new Rejection(
          Rejection.Kind.DENIED, "only the instance's owner may give a running job more time");
    }
    if (!expiration.isAfter(
        Objects.requireNonNullElse(job.interruption().suspendedAt(), ledger.now()))) {
      throw Rejection.invalid(
          "the job has already run for longer than "
              + Fsd.format(duration)
              + "; cancel it instead");
    }
    return expiration;
  }
}
