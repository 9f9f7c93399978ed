package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.scheduler.match.Matcher;
import dev.daybook.scheduler.match.Placement;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Gives resources to jobs in priority order. A job that must wait blocks its queue, and keeps the
 * nodes that it could use from the jobs of other queues that stand behind it.
 */
public final class Allocator implements Manager {
  private final Ledger ledger;
  private final Config config;
  private final Feasibility feasibility;
  private final PendingJobs pending = new PendingJobs();
  private boolean changed;

  public Allocator(Ledger ledger, Config config, Feasibility feasibility) {
    this.ledger = ledger;
    this.config = config;
    this.feasibility = feasibility;
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (PendingJobs.includes(before)) {
      pending.remove(before);
    }
    if (PendingJobs.includes(after)) {
      pending.add(after);
    }
    changed |=
        PendingJobs.includes(before)
            || PendingJobs.includes(after)
            || event.type() == JobEventType.FREE;
  }

  @Override
  public void onCluster(ClusterEvent event) {
    changed = true;
  }

  @Override
  public Timestamp due() {
    // On a full disk nothing starts: what room is left is for the ends of the jobs that run.
    return changed && ledger.room() == Log.Room.PLENTY ? NOW : Timestamp.NEVER;
  }

  @Override
  public void work() {
    State state = ledger.state();
    Set<String> open =
        config.queueNames().stream()
            .filter(queue -> state.queue(queue).isStarted())
            .collect(Collectors.toCollection(HashSet::new));
    BitSet kept = new BitSet();
    for (var place = pending.next(open, null);
        place != null && !ledger.isFull();
        place = pending.next(open, place)) {
      Job job = state.job(place.job());
      if (feasibility.of(new Feasibility.Question(job)) instanceof Fit.Possible possible) {
        Demand demand = possible.demand();
        Optional<Placement> placement =
            Matcher.match(
                state.resources(),
                demand,
                node -> kept.get(node.rank()) ? 0 : demand.unitsNow(node));
        if (placement.isPresent()) {
          ledger.post(
              job.id(),
              new JobEvent.Alloc(placement.get().grant(ledger.now(), job.jobspec().duration())));
        } else {
          open.remove(job.queue());
          kept.or(demand.eligible());
        }
      }
    }
    changed = ledger.isFull();
  }
}
