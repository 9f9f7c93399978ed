package dev.daybook.scheduler.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.scheduler.priority.ShareTree;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.state.State;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether a queue takes a jobspec, and fills in the defaults. */
public final class Admission {
  private final State state;
  private final Config config;
  private final Feasibility feasibility;
  private final ShareTree shares;

  /** Filling in defaults parses the jobspec again, and submissions come in runs of equal ones. */
  private Map.@Nullable Entry<Jobspec, Jobspec> lastFilled;

  public Admission(State state, Config config, Feasibility feasibility, ShareTree shares) {
    this.shares = shares;
    this.state = state;
    this.config = config;
    this.feasibility = feasibility;
  }

  /** The jobspec as it will be journaled. */
  Jobspec admit(Caller caller, Jobspec submitted) {
    QueueConfig queue =
        queueNamed(Objects.requireNonNullElse(submitted.queue(), config.defaultQueue()));
    requireEnabled(queue);
    String bank = shares.bankFor(caller.userid(), submitted.bank());
    if (lastFilled == null
        || !lastFilled.getKey().equals(submitted)
        || !Objects.equals(bank, lastFilled.getValue().bank())) {
      lastFilled = Map.entry(submitted, withDefaults(submitted, queue, bank));
    }
    Jobspec jobspec = lastFilled.getValue();
    Demand demand = requireFit(jobspec, queue);
    QueueRules rules = new QueueRules(queue);
    rules.checkAccess(caller.account());
    rules.checkDuration(jobspec.duration());
    rules.checkSize(demand);
    return jobspec;
  }

  /** Checks a pending job's update. The owner may take a job past a queue's duration and access. */
  void readmit(Caller caller, Job job, Jobspec updated) {
    QueueConfig queue = queueNamed(Objects.requireNonNullElse(updated.queue(), ""));
    QueueRules rules = new QueueRules(queue);
    if (!queue.name().equals(job.queue())) {
      requireEnabled(queue);
      rules.checkSize(requireFit(updated, queue));
    }
    if (!caller.isOwner()) {
      rules.checkAccess(caller.account());
      rules.checkDuration(updated.duration());
    }
  }

  private void requireEnabled(QueueConfig queue) {
    ClusterEvent.QueueChange disabled = state.queue(queue.name()).disabled();
    if (disabled != null) {
      throw Rejection.invalid(
          "job submission"
              + (queue.name().isEmpty() ? "" : " to " + queue.name())
              + " is disabled: "
              + disabled.reason());
    }
  }

  Demand requireFit(Jobspec jobspec, QueueConfig queue) {
    Fit fit = feasibility.of(new Feasibility.Question(jobspec.request(), queue.name()));
    if (fit instanceof Fit.Never never) {
      throw Rejection.invalid(never.reason());
    }
    return ((Fit.Possible) fit).demand();
  }

  public QueueConfig queueNamed(String name) {
    if (config.queueNames().contains(name)) {
      return config.queue(name);
    }
    String choices =
        config.queueNames().contains("")
            ? "no queues are configured"
            : "choose one of " + String.join(", ", config.queueNames());
    throw Rejection.invalid(
        (name.isEmpty()
                ? "no queue is named, and there is no default"
                : FormatException.quote(name) + " is not a valid queue")
            + "; "
            + choices);
  }

  private static Jobspec withDefaults(Jobspec jobspec, QueueConfig queue, @Nullable String bank) {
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
    return defaults.isEmpty() ? jobspec : jobspec.updated(defaults);
  }
}
