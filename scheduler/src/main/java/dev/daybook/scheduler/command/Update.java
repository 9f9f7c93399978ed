package dev.daybook.scheduler.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.JobtapConfig;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * Changes a pending job's duration or queue, or a running job's time limit.
 *
 * @param changes new values by dotted key, as in {@code jobspec-update}
 */
public record Update(Caller caller, JobId id, ObjectNode changes) implements Command<JobId> {
  private static final String DURATION = "attributes.system.duration";
  private static final String QUEUE = "attributes.system.queue";
  private static final JobEvent IMMUTABLE =
      new JobEvent.SetFlags(List.of(JobEvent.SetFlags.IMMUTABLE));

  @Override
  public JobId execute(CommandContext context) {
    Job job =
        context.activeJob(
            caller,
            context.latest(id),
            Rejection.Kind.NOT_FOUND,
            "guests may only update their own jobs");
    context.allowances().requireRoomToChange(caller, job);
    Config config = context.config();
    if (!caller.isOwner() && job.hasLogged(IMMUTABLE)) {
      throw new Rejection(
          Rejection.Kind.DENIED, "the job is immutable, since the instance's owner has updated it");
    }
    checkKeys(config.jobtap());
    if (changes.has(QUEUE) && !job.state().isPending()) {
      throw Rejection.invalid("update of queue for running job not supported; submit it again");
    }
    ObjectNode all =
        config.attached() && changes.has(QUEUE) ? withConstraints(context, job) : changes;
    Jobspec updated = context.admission().updated(job.jobspec(), all);
    // Flux holds even the owner to the limits of a queue that a job is moved to.
    boolean isExempt =
        caller.isOwner()
            && config.jobtap().ownerMayExceedLimits()
            && !(config.attached() && changes.has(QUEUE));
    Timestamp expiration = null;
    if (job.state().isPending()) {
      context.admission().readmit(caller, job, updated, isExempt);
    } else {
      expiration = newExpiration(job, updated.duration(), context, isExempt);
    }

    Ledger ledger = context.ledger();
    if (config.attached() && isExempt && caller.userid() != job.userid()) {
      ledger.post(job.id(), IMMUTABLE);
    }
    ledger.post(job.id(), new JobEvent.JobspecUpdate(Json.text(all), updated));
    if (expiration != null) {
      ledger.post(job.id(), new JobEvent.ResourceUpdate(expiration));
    }
    return id;
  }

  private void checkKeys(JobtapConfig jobtap) {
    if (changes.isEmpty()) {
      throw Rejection.invalid("updates: nothing to change");
    }
    Fields values = Fields.of(changes, "");
    for (String key : values.keys()) {
      if (key.equals(DURATION) && jobtap.has(JobtapConfig.UPDATE_DURATION)) {
        if (values.number(DURATION) < 0) {
          throw Rejection.invalid("duration must not be negative");
        }
      } else if (key.equals(QUEUE) && jobtap.has(JobtapConfig.UPDATE_QUEUE)) {
        values.text(QUEUE);
      } else {
        throw Rejection.invalid(
            "update of "
                + FormatException.quote(key)
                + " not supported; only duration and queue can change");
      }
    }
  }

  /** Flux writes a queue's properties into each job's constraints, so they must move with it. */
  private ObjectNode withConstraints(CommandContext context, Job job) {
    QueueConfig target = context.admission().queues().queueNamed(changes.path(QUEUE).asText());
    if (target.name().equals(job.queue())) {
      throw Rejection.invalid("the job queue is already set to " + target.name());
    }
    JsonNode constraints = job.jobspecJson().at("/attributes/system/constraints");
    if (!constraints.isEmpty()
        && !constraints.equals(constraintsOf(context.config().queue(job.queue())))) {
      throw Rejection.invalid(
          "unable to update queue, since the job has constraints besides its queue's; submit it again");
    }
    return changes.deepCopy().set("attributes.system.constraints", constraintsOf(target));
  }

  private static ObjectNode constraintsOf(QueueConfig queue) {
    ObjectNode constraints = Json.object();
    queue.requires().forEach(property -> constraints.withArrayProperty("properties").add(property));
    return constraints;
  }

  private Timestamp newExpiration(
      Job job, Duration duration, CommandContext context, boolean isExempt) {
    Ledger ledger = context.ledger();
    if (job.state() != JobState.RUN) {
      throw Rejection.invalid("job is ending");
    }
    Timestamp endOfLimit = job.endOfLimit(duration, !context.config().attached());
    Timestamp expiration = Timestamp.min(endOfLimit, ledger.state().endOfInstance());
    if (!duration.isZero() && endOfLimit.isAfter(expiration)) {
      throw Rejection.invalid(
          DURATION
              + ": the job would outlast the Flux instance, which ends in "
              + Fsd.format(ledger.now().until(ledger.state().endOfInstance())));
    }
    // Flux does not let a user shorten one either.
    if (!isExempt && (context.config().attached() || expiration.isAfter(job.expiration()))) {
      throw new Rejection(
          Rejection.Kind.DENIED,
          "this duration update of running job requires instance owner privileges");
    }
    if (!expiration.isAfter(
        Objects.requireNonNullElse(job.interruption().suspendedAt(), ledger.now()))) {
      throw Rejection.invalid(
          "a duration of "
              + Fsd.format(duration)
              + " puts the job's expiration in the past; cancel it instead");
    }
    return expiration;
  }
}
