package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Says which queue a jobspec is for, and whether that queue's nodes could ever run it. */
public final class QueueFit {
  private final Supplier<ResourceGraph> resources;
  private final Config config;
  private final Feasibility feasibility;

  QueueFit(Supplier<ResourceGraph> resources, Config config, Feasibility feasibility) {
    this.resources = resources;
    this.config = config;
    this.feasibility = feasibility;
  }

  /**
   * Makes copies for other threads. They answer as this one does now, until an event comes that
   * {@link #isChangedBy}. The thread that asks for a copy does the work of building its graph.
   */
  public Supplier<QueueFit> copies() {
    Inventory inventory = resources.get().inventory();
    Map<String, NodeStatus> statuses = resources.get().statuses();
    return () -> {
      ResourceGraph graph = new ResourceGraph(inventory, statuses);
      return new QueueFit(() -> graph, config, new Feasibility(() -> graph, config));
    };
  }

  public static boolean isChangedBy(ClusterEvent event) {
    return event instanceof ClusterEvent.Configure || Feasibility.changesTheGraph(event);
  }

  /** Throws a refusal that lists the choices, if there is no such queue. */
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
                ? "a named queue is required, as there is no default"
                : FormatException.quote(name) + " is not a valid queue")
            + "; "
            + choices);
  }

  /** The queue that a jobspec names, or else the default. */
  public QueueConfig queueOf(Jobspec jobspec) {
    return queueNamed(Objects.requireNonNullElse(jobspec.queue(), config.defaultQueue()));
  }

  /** Any job passes until Flux has discovered its nodes. */
  public void requireFit(Jobspec jobspec, QueueConfig queue) {
    if (fit(jobspec, queue) instanceof Fit.Never never
        && !resources.get().inventory().isUndiscovered()) {
      throw Rejection.invalid(never.reason());
    }
  }

  Fit fit(Jobspec jobspec, QueueConfig queue) {
    return feasibility.of(new Feasibility.Question(jobspec.request(), queue.name()));
  }
}
