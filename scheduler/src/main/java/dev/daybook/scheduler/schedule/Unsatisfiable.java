package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.core.Agenda;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.Sweep;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Fails the pending jobs that can never fit once the graph has lost nodes (RFC 28). */
public final class Unsatisfiable implements Manager {
  private final Ledger ledger;
  private final Feasibility feasibility;

  /** Pending jobs by what they ask, so that a shrink which hurts none of them visits none. */
  private final Map<Feasibility.Question, int[]> asked = new HashMap<>();

  private boolean graphChanged = true;
  private final Sweep sweep;

  /** A requeued job was admitted long ago, perhaps to a larger graph or another queue. */
  private final Agenda<JobId> requeued;

  public Unsatisfiable(Ledger ledger, Feasibility feasibility) {
    this.ledger = ledger;
    this.feasibility = feasibility;
    this.sweep = new Sweep(ledger);
    this.requeued = new Agenda<>(ledger);
  }

  @Override
  public void recover(Job job) {
    count(job, +1);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (before.state().isPending() != after.state().isPending()
        || event.type() == JobEventType.JOBSPEC_UPDATE) {
      count(before, -1);
      count(after, +1);
    }
    if (event instanceof JobEvent.Requeue link && link.to().equals(after.id())) {
      requeued.add(after.id());
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    graphChanged |= Feasibility.changesTheGraph(event);
  }

  @Override
  public Timestamp due() {
    if (ledger.state().resources().inventory().isUndiscovered()) {
      return Timestamp.NEVER;
    }
    return graphChanged || sweep.isUnderWay() ? NOW : requeued.due();
  }

  @Override
  public void work() {
    if (graphChanged
        && asked.keySet().stream()
            .anyMatch(question -> feasibility.of(question) instanceof Fit.Never)) {
      sweep.begin();
    }
    graphChanged = false;
    sweep.advance(this::failIfItNeverFits);
    requeued.drain(id -> failIfItNeverFits(ledger.state().jobs().find(id)));
  }

  private void failIfItNeverFits(@Nullable Job job) {
    if (job != null
        && job.state().isPending()
        && feasibility.of(new Feasibility.Question(job)) instanceof Fit.Never never) {
      ledger.raise(job.id(), "alloc", JobEvent.Raised.FATAL, never.reason());
    }
  }

  private void count(Job job, int change) {
    if (job.state().isPending()) {
      Feasibility.Question question = new Feasibility.Question(job);
      if ((asked.computeIfAbsent(question, unused -> new int[1])[0] += change) == 0) {
        asked.remove(question);
      }
    }
  }
}
