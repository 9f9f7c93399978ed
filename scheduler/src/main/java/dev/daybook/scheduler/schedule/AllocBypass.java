package dev.daybook.scheduler.schedule;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.scheduler.execution.Scripts;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.Optional;

/**
 * Gives a job the R that came in its jobspec, whatever else runs there, as alloc-bypass.so does.
 */
public final class AllocBypass implements Manager {
  private final Ledger ledger;
  private final Scripts scripts;
  private final WorkQueue<JobId> waiting;

  public AllocBypass(Ledger ledger, Scripts scripts) {
    this.ledger = ledger;
    this.scripts = scripts;
    this.waiting = new WorkQueue<>(ledger);
  }

  /** The R that a jobspec brings, if any. Its hosts are named as the graph names them. */
  public static Optional<ResourceSet> resourcesOf(Jobspec jobspec, ResourceGraph graph) {
    JsonNode given = Json.parse(jobspec.document()).at("/attributes/system/alloc-bypass/R");
    if (given.isMissingNode()) {
      return Optional.empty();
    }
    try {
      ResourceSet resources = ResourceSet.fromJson(given);
      if (resources.shares().isEmpty() || !graph.all().containsAll(resources.ranks())) {
        throw new FormatException("expected some of the ranks " + graph.all());
      }
      return Optional.of(graph.inventory().named(resources));
    } catch (FormatException e) {
      throw Rejection.invalid("alloc-bypass: invalid R: " + e.getMessage());
    }
  }

  @Override
  public void recover(Job job) {
    if (job.bypassesScheduler() && job.state() == JobState.SCHED) {
      waiting.add(job.id());
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    recover(after);
  }

  @Override
  public Timestamp due() {
    return waiting.due();
  }

  @Override
  public void work() {
    waiting.drain(this::allocate);
  }

  private void allocate(JobId id) {
    Job job = ledger.state().jobs().find(id);
    if (job == null || job.state() != JobState.SCHED) {
      return;
    }
    try {
      scripts.allocate(
          id,
          resourcesOf(job.jobspec(), ledger.state().resources())
              .orElseThrow(() -> Rejection.invalid("alloc-bypass: it has no R")));
    } catch (Rejection e) {
      ledger.raise(id, "alloc", JobEvent.Raised.FATAL, String.valueOf(e.getMessage()));
    }
  }
}
