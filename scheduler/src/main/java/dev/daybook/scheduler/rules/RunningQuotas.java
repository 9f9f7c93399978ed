package dev.daybook.scheduler.rules;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Quota;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.match.Matcher;
import dev.daybook.scheduler.match.Placement;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts what the running jobs of each user and bank hold, and keeps a job that starts within their
 * quotas.
 */
public final class RunningQuotas {
  /** A limit that a job would go past. */
  public record Breach(QuotaHolder holder, Quota.Measure measure) {}

  private static final class Held {
    final Set<JobId> jobs = new TreeSet<>();

    /** A node counts once, however many of the jobs share it. */
    final Map<String, Integer> jobsByHost = new HashMap<>();

    long cores;
    long gpus;
  }

  private static final Held NOTHING = new Held();

  private final QuotaHolders holders;
  private final Map<QuotaHolder, Held> held = new HashMap<>();

  RunningQuotas(Config config) {
    this.holders = new QuotaHolders(config);
  }

  /**
   * The resources that count against a job's quotas: those allocated to the job, or held for it.
   */
  public static @Nullable ResourceSet charged(Job job) {
    return job.holdsResources()
        ? job.grantedResources()
        : job.hold() == null ? null : job.hold().resources();
  }

  /** Counts a job in (+1) or out (-1). */
  void count(Job job, int change) {
    ResourceSet resources = charged(job);
    if (resources == null) {
      return;
    }
    for (QuotaHolder holder : holders.of(job)) {
      Held now = held.computeIfAbsent(holder, unused -> new Held());
      if (change > 0) {
        now.jobs.add(job.id());
      } else {
        now.jobs.remove(job.id());
      }
      now.cores += (long) change * resources.coreCount();
      now.gpus += (long) change * resources.gpuCount();
      for (ResourceSet.Share share : resources.shares()) {
        now.jobsByHost.merge(
            share.host(), change, (jobs, more) -> jobs + more == 0 ? null : jobs + more);
      }
      if (now.jobs.isEmpty()) {
        held.remove(holder);
      }
    }
  }

  public boolean applyTo(Job job) {
    return !holders.of(job).isEmpty();
  }

  /** The jobs that count against a quota. */
  public Stream<JobId> countedAgainst(QuotaHolder holder) {
    return heldBy(holder).jobs.stream();
  }

  /** The limit that a job goes past wherever it is put, if there is one. */
  public @Nullable Breach breachAnywhere(Job job, Demand demand) {
    return breach(job, demand.leastGrant(), List.of());
  }

  /** The limit that keeps a job which may only try from starting. Null if it only lacks room. */
  public @Nullable Breach breachOfTry(ResourceGraph graph, Job job, Demand demand) {
    Optional<Breach> ofNodes =
        holders.of(job).stream()
            .filter(holder -> !demand.fitsWithin(spare(holder, Quota.Measure.NODES)))
            .map(holder -> new Breach(holder, Quota.Measure.NODES))
            .findFirst();
    return Matcher.match(graph, demand, demand::unitsNow)
        .map(usual -> breachAt(job, usual))
        .or(() -> ofNodes)
        .orElse(null);
  }

  private @Nullable Breach breachAt(Job job, Placement placement) {
    return breach(
        job, placement.size(), placement.picks().stream().map(pick -> pick.node().name()).toList());
  }

  public boolean allows(Job job, ResourceSet resources) {
    Capacity size = new Capacity(resources.coreCount(), resources.gpuCount(), 0);
    return breach(job, size, resources.shares().stream().map(ResourceSet.Share::host).toList())
        == null;
  }

  /** Whether the job would be within its quotas wherever it were put, given room to pack. */
  boolean allowsAnyPlace(Job job, Demand demand) {
    return holders.of(job).isEmpty()
        || (demand.fitsWithin(spare(job, Quota.Measure.NODES))
            && breach(job, demand.mostGrant(), List.of()) == null);
  }

  /** Whether a job would add no node to those that its quotas count by going there. */
  public Predicate<Node> ownNodesOf(Job job) {
    List<Held> limited =
        holders.of(job).stream()
            .filter(holder -> holder.quota().most(Quota.Measure.NODES) < Quota.UNLIMITED)
            .map(this::heldBy)
            .toList();
    return node -> limited.stream().allMatch(each -> each.jobsByHost.containsKey(node.name()));
  }

  /**
   * A placement within the job's quotas: the usual one, or else on small nodes, on its user's own,
   * or on few.
   */
  public Optional<Placement> match(
      ResourceGraph graph, Job job, Demand demand, ToLongFunction<Node> room) {
    Optional<Placement> usual = Matcher.match(graph, demand, room);
    if (usual.isEmpty() || holders.of(job).isEmpty() || breachAt(job, usual.get()) == null) {
      return usual;
    }
    long nodes = spare(job, Quota.Measure.NODES);
    Predicate<Node> small = smallEnough(job, demand);
    return Stream.of(
            small,
            small.and(ownNodesOf(job)),
            small.and(node -> room.applyAsLong(node) * nodes >= demand.wanted()))
        .flatMap(
            allowed ->
                Matcher.match(
                    graph, demand, node -> allowed.test(node) ? room.applyAsLong(node) : 0)
                    .stream())
        .filter(placement -> breachAt(job, placement) == null)
        .findFirst();
  }

  /** A job that takes whole nodes is charged for all that they have. */
  private Predicate<Node> smallEnough(Job job, Demand demand) {
    long cores = spare(job, Quota.Measure.CORES) / demand.wanted();
    long gpus = spare(job, Quota.Measure.GPUS) / demand.wanted();
    return node ->
        !demand.isExclusive()
            || (demand.wholeNode(node).cores() <= cores && node.total().gpus() <= gpus);
  }

  private @Nullable Breach breach(Job job, Capacity size, List<String> hosts) {
    for (QuotaHolder holder : holders.of(job)) {
      for (Quota.Measure measure : holder.quota().limits().keySet()) {
        long more =
            switch (measure) {
              case RUNNING_JOBS -> 1;
              case NODES ->
                  hosts.stream()
                      .filter(host -> !heldBy(holder).jobsByHost.containsKey(host))
                      .count();
              case CORES -> size.cores();
              case GPUS -> size.gpus();
              case PENDING_JOBS, ACTIVE_JOBS -> 0;
            };
        if (more > spare(holder, measure)) {
          return new Breach(holder, measure);
        }
      }
    }
    return null;
  }

  private long spare(Job job, Quota.Measure measure) {
    return holders.of(job).stream()
        .mapToLong(holder -> spare(holder, measure))
        .min()
        .orElse(Quota.UNLIMITED);
  }

  private long spare(QuotaHolder holder, Quota.Measure measure) {
    Held now = heldBy(holder);
    long used =
        switch (measure) {
          case RUNNING_JOBS -> now.jobs.size();
          case NODES -> now.jobsByHost.size();
          case CORES -> now.cores;
          case GPUS -> now.gpus;
          case PENDING_JOBS, ACTIVE_JOBS -> 0;
        };
    return Math.max(0, holder.quota().most(measure) - used);
  }

  private Held heldBy(QuotaHolder holder) {
    return held.getOrDefault(holder, NOTHING);
  }
}
