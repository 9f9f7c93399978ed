package dev.daybook.scheduler.execution;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.Node;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Raises {@code node-failure} on the jobs of a lost node. It belongs to Daybook's own executors:
 * under RFC 28 that is the execution system's task, never the scheduler's. Attached to Flux,
 * job-exec does it for real jobs, and only simulated ones are ours.
 */
public final class NodeFailures implements AllocationManager {
  private static final int SURVIVABLE = 2;

  private record Loss(JobId job, Set<String> hosts) {}

  private final Ledger ledger;
  private final boolean attached;
  private final WorkQueue<Loss> losses;

  public NodeFailures(Ledger ledger, Config config) {
    this.attached = config.attached();
    this.ledger = ledger;
    this.losses = new WorkQueue<>(ledger);
  }

  @Override
  public void recover(Job job) {
    if (job.state() != JobState.RUN) {
      return;
    }
    Set<String> lost = new HashSet<>();
    for (ResourceSet.Share share : job.resources().shares()) {
      Node node = ledger.state().resources().find(share.host());
      if (node == null || node.status().isLost()) {
        lost.add(share.host());
      }
    }
    if (!lost.isEmpty()) {
      losses.add(new Loss(job.id(), lost));
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event.type() == ClusterEventType.RESOURCE_DEFINE) {
      ledger.state().holders().forEach(this::recover);
    }
    if (event.type() != ClusterEventType.DOWN && event.type() != ClusterEventType.SHRINK) {
      return;
    }
    Map<JobId, Set<String>> lost = new TreeMap<>();
    ((ClusterEvent.NodeChange) event)
        .ranks().stream()
            .mapToObj(ledger.state().resources()::node)
            .forEach(
                node -> {
                  for (JobId job : node.jobs()) {
                    lost.computeIfAbsent(job, unused -> new HashSet<>()).add(node.name());
                  }
                });
    lost.forEach((job, hosts) -> losses.add(new Loss(job, hosts)));
  }

  @Override
  public Timestamp due() {
    return losses.due();
  }

  @Override
  public void work() {
    losses.drain(this::raise);
  }

  private void raise(Loss loss) {
    Job job = ledger.state().jobs().find(loss.job);
    if (job == null
        || job.state() != JobState.RUN
        || (attached && job.jobspec().simulation() == null)) {
      return;
    }
    List<ResourceSet.Share> shares = job.resources().shares();
    boolean survives = job.jobspec().resilient() && !loss.hosts.contains(shares.get(0).host());
    Set<String> told = survives ? notesOf(job) : Set.of();
    for (ResourceSet.Share share : shares) {
      String note = "node failure on " + share.host() + " (rank " + share.rank() + ")";
      if (loss.hosts.contains(share.host()) && !told.contains(note)) {
        ledger.raise(job.id(), "node-failure", survives ? SURVIVABLE : JobEvent.Raised.FATAL, note);
        if (!survives) {
          return;
        }
      }
    }
  }

  /** A job that survived a loss is not told of it again at each restart. */
  private static Set<String> notesOf(Job job) {
    return job.eventlog().stream()
        .map(logged -> logged.event() instanceof JobEvent.Raised raised ? raised.note() : "")
        .collect(Collectors.toSet());
  }
}
