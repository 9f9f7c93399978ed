package dev.daybook.backend.monitor.metrics;

import dev.daybook.statemachine.job.JobCounts;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.resource.Subtree;
import dev.daybook.statemachine.state.StateView;
import io.micrometer.core.instrument.Gauge;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

/** The jobs and nodes as they are now, read from the state's counts and never from its jobs. */
final class StateGauges {
  private final Meters meters;
  private final Map<List<String>, AtomicReference<Double>> values = new HashMap<>();

  StateGauges(Meters meters) {
    this.meters = meters;
  }

  /** On the state's thread. */
  void update(StateView state) {
    Set<String> queues = new HashSet<>(state.configuration().queues());
    queues.addAll(state.queuesWithJobs());
    for (String queue : queues) {
      JobCounts counts = state.counts(queue);
      Arrays.stream(JobState.values())
          .filter(each -> each != JobState.NEW)
          .forEach(
              each ->
                  set(
                      "jobs",
                      "Jobs in memory",
                      counts.in(each),
                      "queue",
                      queue,
                      "state",
                      EventMetrics.label(each)));
      set(
          "queue.started",
          "1 if the queue starts jobs",
          state.queue(queue).isStarted() ? 1 : 0,
          "queue",
          queue);
    }
    ResourceGraph graph = state.resources();
    for (NodeState each : NodeState.values()) {
      set("nodes", "Nodes of the inventory", graph.ranksIn(each).size(), "state", each.label());
    }
    Subtree cluster = graph.cluster();
    long total = cluster.total().cores();
    long allocated = cluster.allocatedCores();
    String help = "Cores of the nodes that are up, drained or down, less the system's";
    set("cores", help, allocated, "state", "allocated");
    set("cores", help, cluster.free().cores(), "state", "free");
    set("cores", help, total - allocated - cluster.free().cores(), "state", "unavailable");
    set(
        "utilization.ratio",
        "The fraction of those cores that is allocated",
        total == 0 ? 0 : (double) allocated / total);
  }

  synchronized void set(String name, String help, Number value, String... tags) {
    List<String> key = Stream.concat(Stream.of(name), Arrays.stream(tags)).toList();
    values
        .computeIfAbsent(
            key,
            unused -> {
              AtomicReference<Double> holder = new AtomicReference<>(0.0);
              Gauge.builder(name, holder::get)
                  .description(help)
                  .tags(tags)
                  .register(meters.registry());
              return holder;
            })
        .set(value.doubleValue());
  }
}
