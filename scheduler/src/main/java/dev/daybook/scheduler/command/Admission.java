package dev.daybook.scheduler.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.JobtapConfig;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.scheduler.priority.ShareTree;
import dev.daybook.scheduler.rules.AdmissionQuotas;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.jobspec.SubmissionReader;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether a queue takes a jobspec, and fills in the defaults. */
public final class Admission {
  private final Ledger ledger;
  private final Config config;
  private final QueueFit queues;
  private final ShareTree shares;

  private final AdmissionQuotas quotas;

  public Admission(
      Ledger ledger,
      Config config,
      Feasibility feasibility,
      ShareTree shares,
      AdmissionQuotas quotas) {
    this.quotas = quotas;
    this.shares = shares;
    this.ledger = ledger;
    this.config = config;
    this.queues = new QueueFit(ledger.state()::resources, config, feasibility);
  }

  /** The jobspec as it will be journaled. */
  Jobspec admit(Caller caller, Jobspec submitted) {
    QueueConfig queue = queues.queueOf(submitted);
    requireEnabled(queue);
    String bank = shares.bankFor(caller.userid(), submitted.bank());
    Jobspec jobspec = withDefaults(submitted, queue, bank);
    // Flux gives a job that can never fit an id, and then fails it.
    if (!config.attached()) {
      queues.requireFit(jobspec, queue);
    }
    QueueRules rules = new QueueRules(queue, config.jobtap());
    rules.checkAccess(caller.account());
    checkSize(rules, caller.userid(), jobspec);
    checkDuration(rules, jobspec.duration());
    quotas.requireRoom(caller.userid(), jobspec, null);
    return jobspec;
  }

  /**
   * Checks a pending job's update.
   *
   * @param isExempt whether it may go past its queue's duration
   */
  void readmit(Caller caller, Job job, Jobspec updated, boolean isExempt) {
    QueueConfig queue = queues.queueNamed(Objects.requireNonNullElse(updated.queue(), ""));
    QueueRules rules = new QueueRules(queue, config.jobtap());
    if (!caller.isOwner()) {
      rules.checkAccess(caller.account());
    }
    if (!isExempt) {
      checkDuration(rules, updated.duration());
    }
    if (!queue.name().equals(job.queue())) {
      requireEnabled(queue);
      queues.requireFit(updated, queue);
      checkSize(rules, job.userid(), updated);
      quotas.requireRoom(job.userid(), updated, job.jobspec());
    }
  }

  /** A jobspec after an update, which must not be refused for what Flux has accepted. */
  Jobspec updated(Jobspec jobspec, ObjectNode changes) {
    return config.attached()
        ? FluxJobspecs.toRun(jobspec.documentWith(changes), new SubmissionReader()).jobspec()
        : jobspec.updated(changes);
  }

  private void checkDuration(QueueRules rules, Duration duration) {
    rules.checkDuration(duration);
    Timestamp end = ledger.state().endOfInstance();
    if (!duration.isZero()
        && ledger.now().plus(duration).isAfter(end)
        && config.jobtap().has(JobtapConfig.VALIDATE_DURATION)) {
      Duration left =
          ledger.now().until(Timestamp.max(ledger.now(), end)).truncatedTo(ChronoUnit.SECONDS);
      throw Rejection.invalid(
          "the job duration (%s) exceeds remaining instance lifetime (%s); give a shorter -t"
              .formatted(Fsd.format(duration), Fsd.format(left)));
    }
  }

  private void checkSize(QueueRules rules, long userid, Jobspec jobspec) {
    rules.checkMemory(jobspec.request());
    if (config.attached()) {
      rules.checkSize(jobspec.request());
    }
    if (queues.fit(jobspec, rules.queue()) instanceof Fit.Possible possible) {
      if (!config.attached()) {
        rules.checkSize(possible.demand());
      }
      quotas.requirePossible(userid, jobspec, possible.demand());
    }
  }

  private void requireEnabled(QueueConfig queue) {
    ClusterEvent.QueueChange disabled = ledger.state().queue(queue.name()).disabled();
    if (disabled != null) {
      throw Rejection.invalid(
          "job submission"
              + (queue.name().isEmpty() ? "" : " to " + queue.name())
              + " is disabled: "
              + disabled.reason());
    }
  }

  public QueueFit queues() {
    return queues;
  }

  private Jobspec withDefaults(Jobspec jobspec, QueueConfig queue, @Nullable String bank) {
    ObjectNode defaults = Json.object();
    if (jobspec.bank() == null && bank != null) {
      defaults.put("attributes.system.bank", bank);
    }
    if (jobspec.queue() == null && !queue.name().isEmpty()) {
      defaults.put("attributes.system.queue", queue.name());
    }
    if (jobspec.duration().isZero() && !queue.defaultDuration().isZero()) {
      defaults.put("attributes.system.duration", Fsd.seconds(queue.defaultDuration()));
    }
    // A job that has whole nodes shares their memory with nobody.
    if (queue.defaultMemoryPerCore() > 0
        && jobspec.request().memoryPerSlot() == 0
        && !jobspec.request().exclusive()) {
      addMemory(jobspec, queue, defaults);
    }
    return defaults.isEmpty() ? jobspec : updated(jobspec, defaults);
  }

  private static void addMemory(Jobspec jobspec, QueueConfig queue, ObjectNode defaults) {
    Request request = jobspec.request();
    String slot = request.nodes() > 0 ? "resources.0.with.0" : "resources.0";
    double bytes = (double) queue.defaultMemoryPerCore() * request.coresPerSlot();
    long limit = queue.limits().memoryBytes();
    long megabytes =
        (long) (limit > 0 ? Math.min(bytes, (double) limit / request.totalSlots()) : bytes) >> 20;
    JsonNode vertex = Json.parse(jobspec.document()).at("/" + slot.replace('.', '/'));
    if (vertex.path("type").asText().equals("slot")
        && vertex.path("with") instanceof ArrayNode contents) {
      contents
          .addObject()
          .put("type", "memory")
          .put("count", Math.max(1, megabytes))
          .put("unit", "MB");
      defaults.set(slot + ".with", contents);
    }
  }
}
