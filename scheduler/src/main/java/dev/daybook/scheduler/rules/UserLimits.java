package dev.daybook.scheduler.rules;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.QueueLimits;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.match.Matcher;
import dev.daybook.scheduler.match.Placement;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts each user's running jobs and nodes in each queue that limits them. */
public final class UserLimits {
  private record Holder(String queue, long userid) {
    Holder(Job job) {
      this(job.queue(), job.userid());
    }
  }

  private static final class Held {
    final Set<JobId> jobs = new TreeSet<>();

    /** A node counts once, however many of the user's jobs share it. */
    final Map<String, Integer> jobsByHost = new HashMap<>();
  }

  private static final Held NOTHING = new Held();

  private final Config config;
  private final Map<Holder, Held> held = new HashMap<>();

  UserLimits(Config config) {
    this.config = config;
  }

  /** The resources that count against a job's user: those allocated to the job, or held for it. */
  public static @Nullable ResourceSet charged(Job job) {
    return job.holdsResources()
        ? job.grantedResources()
        : job.hold() == null ? null : job.hold().resources();
  }

  /** Counts a job in (+1) or out (-1). */
  void count(Job job, int change) {
    ResourceSet resources = charged(job);
    if (resources == null || !limitsOf(job).limitsUsers()) {
      return;
    }
    Held now = held.computeIfAbsent(new Holder(job), unused -> new Held());
    if (change > 0) {
      now.jobs.add(job.id());
    } else {
      now.jobs.remove(job.id());
    }
    for (ResourceSet.Share share : resources.shares()) {
      now.jobsByHost.merge(
          share.host(), change, (jobs, more) -> jobs + more == 0 ? null : jobs + more);
    }
    if (now.jobs.isEmpty()) {
      held.remove(new Holder(job));
    }
  }

  /** The jobs that count against this one's limits. */
  public Stream<JobId> countedAgainst(Job job) {
    return heldBy(job).jobs.stream();
  }

  /** Whether a job would add no node to its user's by going there. */
  public Predicate<Node> ownNodesOf(Job job) {
    Set<String> theirs = heldBy(job).jobsByHost.keySet();
    return node -> theirs.contains(node.name());
  }

  boolean hasTooManyJobs(Job job) {
    return heldBy(job).jobs.size() >= limitsOf(job).userJobs();
  }

  /** Whether the job would be within its user's nodes wherever it were put, given room to pack. */
  boolean hasNodesToSpare(Job job, Demand demand) {
    return demand.fitsWithin(spareNodes(job));
  }

  /** A placement within the user's nodes: the usual one, or else on theirs, or else on few. */
  public Optional<Placement> match(
      ResourceGraph graph, Job job, Demand demand, ToLongFunction<Node> room) {
    Optional<Placement> usual = Matcher.match(graph, demand, room);
    return usual.isEmpty() || usual.get().picks().size() <= spareNodes(job)
        ? usual
        : withinNodes(graph, job, usual.get(), room);
  }

  private Optional<Placement> withinNodes(
      ResourceGraph graph, Job job, Placement usual, ToLongFunction<Node> room) {
    Demand demand = usual.demand();
    Set<String> theirs = heldBy(job).jobsByHost.keySet();
    long spare = spareNodes(job);
    if (usual.picks().stream().filter(pick -> !theirs.contains(pick.node().name())).count()
        <= spare) {
      return Optional.of(usual);
    }
    return Matcher.match(
            graph, demand, node -> theirs.contains(node.name()) ? room.applyAsLong(node) : 0)
        .or(
            () ->
                Matcher.match(
                    graph,
                    demand,
                    node ->
                        room.applyAsLong(node) * spare >= demand.wanted()
                            ? room.applyAsLong(node)
                            : 0));
  }

  public boolean allows(Job job, ResourceSet resources) {
    Set<String> theirs = heldBy(job).jobsByHost.keySet();
    return resources.shares().stream().filter(share -> !theirs.contains(share.host())).count()
        <= spareNodes(job);
  }

  private long spareNodes(Job job) {
    return Math.max(0, limitsOf(job).userNodes() - heldBy(job).jobsByHost.size());
  }

  private Held heldBy(Job job) {
    return held.isEmpty() ? NOTHING : held.getOrDefault(new Holder(job), NOTHING);
  }

  private QueueLimits limitsOf(Job job) {
    return config.queue(job.queue()).limits();
  }
}
