package dev.daybook.scheduler;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.state.StateView;
import java.util.List;
import java.util.stream.Collectors;

/** The events that a new configuration leads to, at a start or at a reload. */
final class Reconfiguration {
  private static final int MAX_NAMED = 3;

  private Reconfiguration() {}

  /** A reload is journaled even if it changes nothing. */
  static void post(Ledger ledger, Config config, boolean isReload) {
    StateView state = ledger.state();
    List<String> earlierQueues = state.configuration().queues();
    var configuration =
        new ClusterEvent.Configure(
            config.queueNames(), config.priority().halfLife(), config.json());
    if (isReload || !configuration.equals(state.configuration())) {
      ledger.post(configuration);
    }
    if (!config.inventory().equals(state.resources().inventory())) {
      ledger.post(new ClusterEvent.ResourceDefine(config.inventory()));
    }
    for (QueueConfig queue : config.queues().values()) {
      if (queue.beginsStopped()
          && !earlierQueues.contains(queue.name())
          && !state.hasChanged(queue.name())) {
        ledger.post(
            new ClusterEvent.QueueChange(
                ClusterEventType.QUEUE_STOP, queue.name(), "", ledger.owner()));
      }
    }
  }

  /** Resources that were held for jobs were chosen by rules that are about to change. */
  static void giveUpHolds(Ledger ledger) {
    for (Job job : ledger.state().cutJobs()) {
      if (job.hold() != null) {
        ledger.endRecordIfFull();
        int refusals = job.refusal() == null ? 0 : job.refusal().refusals();
        ledger.post(
            job.id(),
            new JobEvent.DispatchReject("the configuration was reloaded", refusals, ledger.now()));
      }
    }
    ledger.endRecord();
  }

  /**
   * Refuses a configuration that takes running jobs' nodes away, or that pending ones cannot fit.
   */
  static void requireHarmless(StateView state, Config current, Config next) {
    ResourceGraph graph = new ResourceGraph(next.inventory(), state.resources().statuses());
    Feasibility before = new Feasibility(state, current);
    Feasibility after = new Feasibility(() -> graph, next);
    List<Job> doomed =
        state.jobs().stream()
            .filter(
                job ->
                    job.state() == JobState.RUN
                        ? losesANode(job, state.resources(), graph)
                        : job.state().isPending()
                            && !job.bypassesScheduler()
                            && fits(job, before)
                            && !fits(job, after))
            .toList();
    if (!doomed.isEmpty()) {
      String named =
          doomed.stream()
              .limit(MAX_NAMED)
              .map(job -> job.id().f58Plain())
              .collect(Collectors.joining(", "));
      throw new Rejection(
          Rejection.Kind.CONFLICT,
          "it would fail %d job(s), so it needs daybook reload --force; they lose their nodes: %s%s"
              .formatted(doomed.size(), named, doomed.size() > MAX_NAMED ? " and more" : ""));
    }
  }

  private static boolean fits(Job job, Feasibility feasibility) {
    return feasibility.of(new Feasibility.Question(job)) instanceof Fit.Possible;
  }

  private static boolean losesANode(Job job, ResourceGraph before, ResourceGraph after) {
    return job.resources().shares().stream()
        .anyMatch(share -> before.find(share) != null && after.find(share) == null);
  }
}
