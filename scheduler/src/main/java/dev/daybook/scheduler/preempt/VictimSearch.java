package dev.daybook.scheduler.preempt;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.SchedulerConfig;
import dev.daybook.scheduler.match.Placement;
import dev.daybook.scheduler.plan.Claim;
import dev.daybook.scheduler.plan.Plan;
import dev.daybook.scheduler.plan.Span;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.state.StateView;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Chooses whom one job displaces. It changes nothing: it asks the plan what each node would have
 * room for, were some of its jobs gone.
 */
public final class VictimSearch {
  /** Who must go, and what the preemptor then has. */
  public record Choice(List<JobId> victims, ResourceSet resources) {}

  private final StateView state;
  private final Plan plan;
  private final Claim claim;
  private final Timestamp now;
  private final Predicate<Node> usable;

  private final Set<Span> gone = new LinkedHashSet<>();
  private final Map<Node, Long> room = new LinkedHashMap<>();
  private long units;

  public VictimSearch(
      StateView state, Plan plan, Claim claim, Timestamp now, Predicate<Node> open) {
    this.state = state;
    this.plan = plan;
    this.claim = claim;
    this.now = now;
    this.usable =
        open.and(
            node -> node.state() == NodeState.UP && claim.demand().eligible().get(node.rank()));
  }

  public Optional<Choice> find(SchedulerConfig config) {
    List<Span> candidates =
        new ArrayList<>(
            plan.displaceableBy(claim, now).stream()
                .filter(span -> span.parts().stream().map(Span.Part::node).anyMatch(usable))
                .toList());
    if (candidates.isEmpty()) {
      return Optional.empty();
    }
    candidates.sort(cheapestFirst());
    for (BitSet vacant : state.resources().vacancies().withFreeCores(1)) {
      vacant.stream().forEach(rank -> look(state.resources().node(rank)));
    }
    if (!removeUntilItFits(candidates)) {
      return Optional.empty();
    }
    for (int round = 0; round < config.preemptReorderCount() && gone.size() > 1; round++) {
      candidates = reordered(config.preemptStrictOrder());
      List.copyOf(gone).forEach(this::putBack);
      removeUntilItFits(candidates);
    }
    spareThoseNotNeeded();
    ResourceSet resources =
        placement().grant(now, claim.limit(), node -> plan.vacancyWithout(node, gone));
    return Optional.of(new Choice(gone.stream().map(Span::job).toList(), resources));
  }

  /**
   * The order in which victims are taken: jobs that are ending anyway, then the lowest tier, the
   * lowest priority and the least work lost.
   */
  private Comparator<Span> cheapestFirst() {
    Comparator<Job> byJob =
        Comparator.<Job, Boolean>comparing(
                job -> job.state() == JobState.RUN && job.interruption().request() == null)
            .thenComparingInt(job -> plan.tierOf(job))
            .thenComparingLong(job -> job.priority().orElse(0))
            .thenComparing(
                job -> requireNonNull(job.entered(JobState.RUN)), Comparator.reverseOrder())
            .thenComparing(Job::id, Comparator.reverseOrder());
    return Comparator.comparing(span -> state.job(span.job()), byJob);
  }

  private boolean removeUntilItFits(List<Span> candidates) {
    for (Iterator<Span> next = candidates.iterator(); !fits() && next.hasNext(); ) {
      remove(next.next());
    }
    return fits();
  }

  /**
   * The victim that made it fit goes first. The others keep their order if that is strict, and
   * otherwise go by how many of the chosen nodes they are on.
   */
  private List<Span> reordered(boolean strict) {
    List<Span> order = new ArrayList<>(gone);
    Span decisive = order.remove(order.size() - 1);
    if (!strict) {
      Set<Node> chosen =
          placement().picks().stream().map(Placement.Pick::node).collect(Collectors.toSet());
      order.sort(
          Comparator.comparingLong(
              span -> -span.parts().stream().filter(part -> chosen.contains(part.node())).count()));
    }
    order.add(0, decisive);
    return order;
  }

  /** The dearest has the first chance to be spared. */
  private void spareThoseNotNeeded() {
    for (Span victim : gone.stream().sorted(cheapestFirst().reversed()).toList()) {
      putBack(victim);
      if (!fits()) {
        remove(victim);
      }
    }
  }

  private void remove(Span victim) {
    gone.add(victim);
    victim.parts().forEach(part -> look(part.node()));
  }

  private void putBack(Span victim) {
    gone.remove(victim);
    victim.parts().forEach(part -> look(part.node()));
  }

  private void look(Node node) {
    if (usable.test(node)) {
      long here = plan.roomWithout(claim, node, now, gone);
      units += here - Objects.requireNonNullElse(room.put(node, here), 0L);
    }
  }

  private boolean fits() {
    return units >= claim.demand().wanted();
  }

  /** The roomiest nodes first, since every node that is used is closed to others for a while. */
  private Placement placement() {
    Iterator<Node> nodes =
        room.keySet().stream().sorted(Comparator.comparing(room::get).reversed()).iterator();
    return Placement.fill(claim.demand(), nodes, node -> room.getOrDefault(node, 0L)).orElseThrow();
  }
}
