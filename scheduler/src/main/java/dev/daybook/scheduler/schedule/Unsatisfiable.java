package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.Sweep;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Fails the pending jobs that can never fit once the graph has lost nodes (RFC 28). Attached, such
 * jobs are admitted too, and as in Flux each fails only when it could otherwise be given resources.
 */
public final class Unsatisfiable implements Manager {
  private final Ledger ledger;
  private final Config config;
  private final Feasibility feasibility;

  /** Pending jobs by what they ask, so that a shrink which hurts none of them visits none. */
  private final Map<Feasibility.Question, int[]> asked = new HashMap<>();

  private boolean graphChanged = true;
  private final Sweep sweep;

  /** Jobs that admission did not measure. A requeued one was admitted long ago. */
  private final WorkQueue<JobId> unmeasured;

  public Unsatisfiable(Ledger ledger, Config config, Feasibility feasibility) {
    this.config = config;
    this.ledger = ledger;
    this.feasibility = feasibility;
    this.sweep = new Sweep(ledger);
    this.unmeasured = new WorkQueue<>(ledger);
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
    if (config.attached()
        ? before.state() != after.state() && after.state() == JobState.SCHED
        : event instanceof JobEvent.Requeue link && link.to().equals(after.id())) {
      unmeasured.add(after.id());
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    graphChanged |=
        Feasibility.changesTheGraph(event) || event.type() == ClusterEventType.QUEUE_START;
  }

  @Override
  public Timestamp due() {
    Timestamp due = graphChanged || sweep.isUnderWay() ? NOW : unmeasured.due();
    return due.equals(NOW) && knowsNodes() ? NOW : Timestamp.NEVER;
  }

  /** Every node is down while Flux discovers them, or reloads them as other nodes. */
  private boolean knowsNodes() {
    ResourceGraph graph = ledger.state().resources();
    return !config.attached()
        || !graph.ranksIn(NodeState.UP).isEmpty()
        || !graph.ranksIn(NodeState.DRAINED).isEmpty();
  }

  private boolean mayFail(Job job) {
    if (!job.state().isPending() || job.bypassesScheduler()) {
      return false;
    }
    return !config.attached()
        || (job.state() == JobState.SCHED
            && !job.isHeld()
            && config.isStarted(job.queue(), ledger.state()));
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
    unmeasured.drain(id -> failIfItNeverFits(ledger.state().jobs().find(id)));
  }

  private void failIfItNeverFits(@Nullable Job job) {
    if (job != null
        && mayFail(job)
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
