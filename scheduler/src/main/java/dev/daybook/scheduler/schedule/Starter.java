package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.dispatch.Dispatcher;
import dev.daybook.scheduler.match.Placement;
import dev.daybook.scheduler.plan.Claim;
import dev.daybook.scheduler.plan.Plan;
import dev.daybook.scheduler.preempt.Suspensions;
import dev.daybook.scheduler.preempt.VictimSearch;
import dev.daybook.scheduler.rules.RunningQuotas;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.resource.Node;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Starts one job now if there is room, or if room can be made by preempting jobs of a lower tier.
 */
record Starter(
    Ledger ledger,
    Config config,
    Plan plan,
    RunningQuotas limits,
    Suspensions suspensions,
    Dispatcher dispatcher) {

  boolean start(Job job, Claim claim, Predicate<Node> allowed) {
    Timestamp now = ledger.now();
    Optional<Placement> placement =
        limits.match(
            ledger.state().resources(),
            job,
            claim.demand(),
            node -> allowed.test(node) && dispatcher.isOpen(node) ? room(claim, node, now) : 0);
    if (placement.isPresent()) {
      ResourceSet resources =
          placement.get().grant(now, claim.limit(), node -> suspensions.vacancy(claim, node));
      dispatcher.dispatch(job, resources, List.of());
    }
    return placement.isPresent();
  }

  boolean preempt(Job job, Claim claim, Predicate<Node> allowed) {
    Optional<VictimSearch.Choice> choice = search(claim, allowed);
    if (choice.isPresent() && !limits.allows(job, choice.get().resources())) {
      // The job's user may have no more nodes, so look again on those that the user already has.
      choice =
          search(claim, allowed.and(limits.ownNodesOf(job)))
              .filter(found -> limits.allows(job, found.resources()));
    }
    choice.ifPresent(found -> dispatcher.dispatch(job, found.resources(), found.victims()));
    return choice.isPresent();
  }

  private Optional<VictimSearch.Choice> search(Claim claim, Predicate<Node> allowed) {
    return new VictimSearch(
            ledger.state(), plan, claim, ledger.now(), allowed.and(dispatcher::isOpen))
        .find(config.scheduler());
  }

  private long room(Claim claim, Node node, Timestamp now) {
    long units = plan.roomNow(claim, node, now);
    return units > 0 && suspensions.keepsCoresOn(node)
        ? Math.min(units, claim.demand().unitsIn(node, suspensions.vacancy(claim, node)))
        : units;
  }
}
