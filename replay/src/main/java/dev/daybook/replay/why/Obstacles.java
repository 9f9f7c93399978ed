package dev.daybook.replay.why;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.user.UserNames;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.scheduler.rules.ArrayThrottles;
import dev.daybook.scheduler.rules.Obstacle;
import dev.daybook.scheduler.rules.RunningQuotas;
import dev.daybook.scheduler.rules.StartRules;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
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
import dev.daybook.statemachine.resource.Vacancies;
import dev.daybook.statemachine.state.Housekeeping;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts into words what keeps a job in SCHED from the nodes, and finds who is to blame. */
final class Obstacles {
  private static final int MAX_REASONS = 3;

  static final Reason UNKNOWN_REQUEST =
      new Reason(Cause.UNKNOWN, "the source does not say what it asked for");

  /** How many holders are compared, which bounds the work on a large cluster. */
  private static final int MAX_HOLDERS = 64;

  private final State state;
  private final Config config;
  private final Feasibility feasibility;
  private final RunningQuotas limits;
  private final ArrayThrottles throttles;

  /** Many jobs ask for the same, and each answer takes a walk over the nodes. */
  private final IdentityHashMap<Demand, Optional<Reason>> lacksRoom = new IdentityHashMap<>();

  Obstacles(State state, Config config, Feasibility feasibility, StartRules rules) {
    this.state = state;
    this.config = config;
    this.feasibility = feasibility;
    this.limits = rules.limits();
    this.throttles = rules.throttles();
  }

  Reason describe(Obstacle obstacle, Job job) {

    return switch (obstacle) {
      case HELD -> new Reason(Cause.HELD, "held by user " + UserNames.of(whoHeld(job)));
      case AWAITING_HOOK -> JobWait.HOOK_CALL;
      case AWAITING_VICTIMS ->
          new Reason(
              Cause.RESOURCES_BUSY,
              "it is preempting",
              requireNonNull(job.hold()).victims().stream().limit(Reason.MAX_CULPRITS).toList(),
              "");
      case REFUSED ->
          new Reason(Cause.RUN_HOOK, "refused: " + requireNonNull(job.refusal()).reason());
      case QUEUE_STOPPED -> stopped(job);
      case QUEUE_UNKNOWN ->
          new Reason(Cause.QUEUE_STOPPED, "its queue is not in the configuration");
      case INSTANCE_EXPIRED -> new Reason(Cause.NODES_UNAVAILABLE, "the Flux instance has expired");
      case ARRAY_PAUSED ->
          new Reason(Cause.RUN_HOOK, "paused, since another job of its array was refused");
      case ARRAY_THROTTLED ->
          new Reason(
              Cause.LIMIT,
              "its array may have "
                  + job.jobspec().arrayThrottle()
                  + " running job(s), and is running",
              throttles.countedAgainst(job).limit(Reason.MAX_CULPRITS).toList(),
              "");
      case OVER_QUOTA -> {
        Demand demand = ((Fit.Possible) feasibility.of(new Feasibility.Question(job))).demand();
        yield limit(requireNonNull(limits.breachAnywhere(job, demand)));
      }

      case NEVER_FITS, NODES_NOT_UP -> lackOfNodes(job);
    };
  }

  /** Null if it finds room all the same. */
  @Nullable Reason ofTry(Job job, Demand demand, Timestamp now) {
    if (limits.match(state.resources(), job, demand, demand::unitsNow).isPresent()) {
      return maintenance(job, demand, now);
    }
    RunningQuotas.Breach breach = limits.breachOfTry(state.resources(), job, demand);
    return breach != null ? limit(breach) : ofRoom(job, demand, now);
  }

  /** Call it whenever a node's use or its state may have changed. */
  void forgetRoom() {
    lacksRoom.clear();
  }

  /** Null if there is room for it now. */
  @Nullable Reason ofRoom(Job job, Demand demand, Timestamp now) {
    Optional<Reason> busy = lacksRoom.computeIfAbsent(demand, this::lackOfRoom);
    if (busy.isPresent()) {
      return busy.get();
    }
    return limits.applyTo(job)
            && limits.match(state.resources(), job, demand, demand::unitsNow).isEmpty()
        ? busy(demand)
        : maintenance(job, demand, now);
  }

  /** Why too little is free for a demand, whoever makes it. */
  private Optional<Reason> lackOfRoom(Demand demand) {
    long units = 0;
    Vacancies vacancies = state.resources().vacancies();
    for (BitSet vacant :
        demand.isExclusive()
            ? List.of(vacancies.idle())
            : vacancies.withFreeCores(demand.unit().cores())) {
      for (int rank = vacant.nextSetBit(0);
          rank >= 0 && units < demand.wanted();
          rank = vacant.nextSetBit(rank + 1)) {
        units += demand.eligible().get(rank) ? demand.unitsNow(state.resources().node(rank)) : 0;
      }
    }
    return units < demand.wanted() ? Optional.of(busy(demand)) : Optional.empty();
  }

  private Reason busy(Demand demand) {
    Reason housekeeping = housekeeping(demand);
    return housekeeping != null
        ? housekeeping
        : new Reason(Cause.RESOURCES_BUSY, "what it needs is held by", holders(demand), "");
  }

  private static long whoHeld(Job job) {
    long userid = job.userid();
    for (Job.Logged logged : job.eventlog()) {
      userid = logged.event() instanceof JobEvent.Urgency change ? change.userid() : userid;
    }
    return userid;
  }

  private Reason stopped(Job job) {
    ClusterEvent.QueueChange stop = requireNonNull(config.stopOf(job.queue(), state));
    return new Reason(
        Cause.QUEUE_STOPPED,
        (stop.queue().equals(job.queue()) ? "" : "its parent " + stop.queue() + " was ")
            + "stopped by user "
            + UserNames.of(stop.userid())
            + (stop.reason().isEmpty() ? "" : ": " + stop.reason()));
  }

  private Reason lackOfNodes(Job job) {
    Fit fit = feasibility.of(new Feasibility.Question(job));
    if (job.jobspec().tasks() == 0) {
      return UNKNOWN_REQUEST;
    }
    if (fit instanceof Fit.Possible possible) {
      return unavailable(possible.demand());
    }
    return state.resources().all().isEmpty()
        ? new Reason(Cause.UNKNOWN, "the source does not say what nodes there were")
        : new Reason(Cause.NODES_UNAVAILABLE, ((Fit.Never) fit).reason());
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

  private Reason limit(RunningQuotas.Breach breach) {
    List<JobId> theirs = limits.countedAgainst(breach.holder()).limit(Reason.MAX_CULPRITS).toList();
    return new Reason(
        Cause.LIMIT,
        breach.holder().describe(breach.measure()) + (theirs.isEmpty() ? "" : ", and is running"),
        theirs,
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

  /**
   * Jobs on nodes that it could use, and that have no room for it. Those that hold the most come
   * first.
   */
  private List<JobId> holders(Demand demand) {
    Set<JobId> found = new LinkedHashSet<>();
    BitSet ranks = demand.eligible();
    for (int rank = ranks.nextSetBit(0);
        rank >= 0 && found.size() < MAX_HOLDERS;
        rank = ranks.nextSetBit(rank + 1)) {
      Node node = state.resources().node(rank);
      if (node.state() == NodeState.UP
          && (demand.request().nodes() == 0 || demand.unitsNow(node) == 0)) {
        found.addAll(node.jobs());
      }
    }
    return found.stream()
        .map(state::job)
        .sorted(Comparator.comparingInt(job -> -requireNonNull(job.occupancy()).shares().size()))
        .limit(Reason.MAX_CULPRITS)
        .map(Job::id)
        .toList();
  }

  private @Nullable Reason maintenance(Job job, Demand demand, Timestamp now) {
    if (state.reservations().isEmpty()) {
      return null;
    }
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
            .map(ClusterEvent.Reservation::nodelist)
            .distinct()
            .map(nodelist -> graph.named(Hostlist.expand(nodelist)))
            .reduce(IdSet.EMPTY, IdSet::union);
    if (limits
        .match(
            graph, job, demand, node -> reserved.contains(node.rank()) ? 0 : demand.unitsNow(node))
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
