package dev.daybook.replay.why;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Limits;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.scheduler.match.Matcher;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.state.Housekeeping;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What keeps a job in SCHED from the nodes. It asks the scheduler's own matcher. */
final class Obstacles {
  private static final int MAX_REASONS = 3;

  private final State state;
  private final Config config;
  private final Feasibility feasibility;

  Obstacles(State state, Config config) {
    this.state = state;
    this.config = config;
    this.feasibility = new Feasibility(state, config);
  }

  void onCluster(ClusterEvent event) {
    feasibility.onCluster(event);
  }

  /** Null if there is room for it now. */
  @Nullable Reason of(Job job, Timestamp now) {
    if (job.jobspec().tasks() == 0) {
      return new Reason(Cause.UNKNOWN, "the source does not say what it asked for");
    }
    ResourceGraph graph = state.resources();
    Fit fit = feasibility.of(new Feasibility.Question(job));
    if (!(fit instanceof Fit.Possible possible)) {
      return graph.all().isEmpty()
          ? new Reason(Cause.UNKNOWN, "the source does not say what nodes there were")
          : new Reason(Cause.NODES_UNAVAILABLE, ((Fit.Never) fit).reason());
    }
    Demand demand = possible.demand();
    Reason limit = limit(job, demand);
    if (limit != null) {
      return limit;
    }
    if (!feasibility.fitsOnNodesThatAreUp(demand)) {
      return unavailable(demand);
    }
    if (Matcher.match(graph, demand, demand::unitsNow).isEmpty()) {
      Reason housekeeping = housekeeping(demand);
      return housekeeping != null
          ? housekeeping
          : new Reason(Cause.RESOURCES_BUSY, "what it needs is held by", holders(demand), "");
    }
    return state.reservations().isEmpty() ? null : maintenance(job, demand, now);
  }

  /** Housekeeping is the cause if the job would fit but for what that holds. */
  private @Nullable Reason housekeeping(Demand demand) {
    ResourceGraph graph = state.resources();
    Map<Node, Capacity> held = new HashMap<>();
    Set<JobId> after = new LinkedHashSet<>();
    for (Housekeeping housekeeping : state.housekeeping().values()) {
      for (ResourceSet.Share share : housekeeping.occupancy().shares()) {
        Node node = graph.find(share);
        if (node != null && node.state() == NodeState.UP && demand.eligible().get(node.rank())) {
          held.merge(
              node,
              new Capacity(share.cores().size(), share.gpus().size(), share.memoryBytes()),
              Capacity::plus);
          after.add(housekeeping.job());
        }
      }
    }
    long units = 0;
    for (Node node : held.isEmpty() ? List.<Node>of() : graph.nodes()) {
      if (node.state() == NodeState.UP && demand.eligible().get(node.rank())) {
        units +=
            held.containsKey(node)
                ? unitsOnceReleased(demand, node, held.get(node))
                : demand.unitsNow(node);
      }
    }
    if (units < demand.wanted()) {
      return null;
    }
    String nodes =
        graph.nodelist(IdSet.of(held.keySet().stream().mapToInt(Node::rank).sorted().toArray()));
    return new Reason(
        Cause.HOUSEKEEPING,
        "housekeeping holds " + nodes + " after",
        after.stream().limit(Reason.MAX_CULPRITS).toList(),
        nodes);
  }

  private static long unitsOnceReleased(Demand demand, Node node, Capacity held) {
    boolean idle = node.jobs().isEmpty();
    return demand.unitsIn(node, idle ? node.total() : node.free().plus(held), idle);
  }

  private @Nullable Reason limit(Job job, Demand demand) {
    Limits limits = config.queue(job.queue()).limits();
    if (!limits.limitsUsers()) {
      return null;
    }
    List<Job> theirs =
        state
            .holders()
            .filter(other -> other.userid() == job.userid() && other.queue().equals(job.queue()))
            .toList();
    long nodes =
        theirs.stream()
            .flatMap(other -> other.resources().shares().stream())
            .map(ResourceSet.Share::host)
            .distinct()
            .count();
    boolean atJobs = theirs.size() >= limits.userJobs();
    if (!atJobs && demand.fitsWithin(Math.max(0, limits.userNodes() - nodes))) {
      return null;
    }
    String detail =
        "its user may have "
            + (atJobs ? limits.userJobs() + " running job(s)" : limits.userNodes() + " node(s)")
            + " in its queue"
            + (theirs.isEmpty() ? "" : ", and is running");
    return new Reason(
        Cause.LIMIT,
        detail,
        theirs.stream().map(Job::id).sorted().limit(Reason.MAX_CULPRITS).toList(),
        "");
  }

  private Reason unavailable(Demand demand) {
    ResourceGraph graph = state.resources();
    IdSet missing = IdSet.from(demand.eligible()).minus(graph.ranksIn(NodeState.UP));
    Map<String, List<String>> hostsByStatus = new LinkedHashMap<>();
    missing.stream()
        .mapToObj(graph::node)
        .forEach(
            node -> {
              String why = requireNonNull(node.status().decisive()).reason();
              hostsByStatus
                  .computeIfAbsent(
                      node.state().label() + (why.isEmpty() ? "" : " (" + why + ")"),
                      unused -> new ArrayList<>())
                  .add(node.name());
            });
    String detail =
        hostsByStatus.entrySet().stream()
            .limit(MAX_REASONS)
            .map(alike -> Hostlist.compress(alike.getValue()) + " " + alike.getKey())
            .collect(Collectors.joining("; "));
    return new Reason(
        Cause.NODES_UNAVAILABLE,
        detail + (hostsByStatus.size() > MAX_REASONS ? "; and more" : ""),
        List.of(),
        graph.nodelist(missing));
  }

  /** Jobs on nodes that it could use, and that have no room for it. */
  private List<JobId> holders(Demand demand) {
    Set<JobId> found = new LinkedHashSet<>();
    BitSet ranks = demand.eligible();
    for (int rank = ranks.nextSetBit(0);
        rank >= 0 && found.size() < Reason.MAX_CULPRITS;
        rank = ranks.nextSetBit(rank + 1)) {
      Node node = state.resources().node(rank);
      if (node.state() == NodeState.UP
          && (demand.request().nodes() == 0 || demand.unitsNow(node) == 0)) {
        node.jobs().stream().limit(Reason.MAX_CULPRITS - found.size()).forEach(found::add);
      }
    }
    return List.copyOf(found);
  }

  private @Nullable Reason maintenance(Job job, Demand demand, Timestamp now) {
    ResourceGraph graph = state.resources();
    Timestamp end =
        job.jobspec().duration().isZero() ? Timestamp.NEVER : now.plus(job.jobspec().duration());
    List<ClusterEvent.Reservation> windows =
        state.reservations().values().stream()
            .filter(
                window ->
                    window.start().isBefore(end)
                        && window.end().isAfter(now)
                        && !window.users().contains(job.userid()))
            .toList();
    IdSet reserved =
        windows.stream()
            .map(window -> graph.named(Hostlist.expand(window.nodelist())))
            .reduce(IdSet.EMPTY, IdSet::union);
    if (Matcher.match(
            graph, demand, node -> reserved.contains(node.rank()) ? 0 : demand.unitsNow(node))
        .isPresent()) {
      return null;
    }
    String names =
        windows.stream()
            .limit(MAX_REASONS)
            .map(
                window ->
                    window.name() + (window.reason().isEmpty() ? "" : " (" + window.reason() + ")"))
            .collect(Collectors.joining(", "));
    return new Reason(
        Cause.RESERVATION, "it would run into " + names, List.of(), graph.nodelist(reserved));
  }
}
