package dev.daybook.scheduler.execution;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.state.Housekeeping;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Holds what a job has freed while the site's housekeeping runs on its nodes, and releases them
 * together or, after {@code release-after}, one by one. As in Flux, a failure drains nothing: the
 * script does that itself if it wants to.
 */
public final class Housekeeper implements AllocationManager {
  private final Ledger ledger;
  private final Supplier<Config> config;
  private final ScriptRunner runner;
  private final Deadlines<JobId> releases;

  public Housekeeper(Ledger ledger, Supplier<Config> config, ScriptRunner runner) {
    this.ledger = ledger;
    this.config = config;
    this.runner = runner;
    this.releases = new Deadlines<>(ledger);
    ledger.state().housekeeping().values().forEach(this::run);
  }

  /**
   * Frees a job and, in the same record, takes over what it still had. That is less than its R if
   * it ended while suspended, and nothing if it bypassed the scheduler.
   */
  void free(Job job) {
    Occupancy had = requireNonNull(job.occupancy());
    ledger.post(job.id(), JobEvent.Plain.FREE);
    if (config.get().dispatch().housekeeping() != null && !had.shares().isEmpty()) {
      ledger.post(
          new ClusterEvent.HousekeepingStart(
              job.id(), job.userid(), job.resources().withShares(had.shares()), had.exclusive()));
      run(requireNonNull(ledger.state().housekeeping().get(job.id())));
    }
  }

  private void run(Housekeeping housekeeping) {
    Job job = ledger.state().jobs().find(housekeeping.job());
    if (job != null && !housekeeping.running().isEmpty()) {
      ledger.afterCommit(() -> runner.runHousekeeping(job, housekeeping.running()));
    }
    planRelease(housekeeping);
  }

  /** Takes the news that the script has ended on some ranks, which may come twice. */
  public void finished(JobId id, IdSet ranks, String problem) {
    Housekeeping housekeeping = ledger.state().housekeeping().get(id);
    if (housekeeping != null && housekeeping.running().intersects(ranks)) {
      ledger.post(
          housekeeping.change(
              ClusterEventType.HOUSEKEEPING_FINISH,
              housekeeping.running().intersect(ranks),
              problem));
      planRelease(requireNonNull(ledger.state().housekeeping().get(id)));
    }
  }

  /** Signals the script on those of some ranks where it still runs. */
  public void signal(Housekeeping housekeeping, IdSet ranks, int signal) {
    Job job = ledger.state().jobs().find(housekeeping.job());
    IdSet targets = housekeeping.running().intersect(ranks);
    if (job != null && !targets.isEmpty()) {
      ledger.afterCommit(() -> runner.signalHousekeeping(job, targets, signal));
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event.type() == ClusterEventType.CONFIGURE) {
      ledger.state().housekeeping().values().forEach(this::planRelease);
    }
  }

  private void planRelease(Housekeeping housekeeping) {
    Duration after = config.get().dispatch().releaseAfter();
    Timestamp due;
    if (housekeeping.running().isEmpty() || isOrphaned(housekeeping)) {
      due = NOW;
    } else if (after == null || housekeeping.held().equals(housekeeping.running())) {
      due = Timestamp.NEVER;
    } else {
      due = housekeeping.firstFinished().plus(after);
    }
    releases.set(housekeeping.job(), due);
  }

  /** A salvage, or Flux's own job manager, has removed the job that it follows. */
  private boolean isOrphaned(Housekeeping housekeeping) {
    return ledger.state().jobs().find(housekeeping.job()) == null;
  }

  @Override
  public Timestamp due() {
    return releases.earliest();
  }

  @Override
  public void work() {
    releases.drain(ledger.now(), this::release);
  }

  private void release(JobId id) {
    Housekeeping housekeeping = requireNonNull(ledger.state().housekeeping().get(id));
    Job job = ledger.state().jobs().find(id);
    IdSet done =
        job == null ? housekeeping.held() : housekeeping.held().minus(housekeeping.running());
    ledger.post(housekeeping.change(ClusterEventType.HOUSEKEEPING_RELEASE, done, ""));
    if (job != null && housekeeping.running().isEmpty()) {
      ledger.afterCommit(() -> runner.forgetScript(job, SiteScript.HOUSEKEEPING));
    }
  }
}
