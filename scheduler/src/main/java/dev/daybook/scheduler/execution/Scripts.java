package dev.daybook.scheduler.execution;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.ScriptConfig;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Phase;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the prolog before a job's tasks and the epilog after them. One that fails, or overruns its
 * timeout, drains the nodes that it ran for and raises an exception, which is fatal for a prolog.
 */
public final class Scripts implements AllocationManager {
  private record Run(JobId job, SiteScript script) {}

  /** How many kinds of failure an exception spells out. The log has them all. */
  private static final int MAX_CAUSES = 4;

  private static final int EPILOG_SEVERITY = 2;

  private final Ledger ledger;
  private final Supplier<Config> config;
  private final ScriptRunner runner;
  private final WorkQueue<JobId> epilogs;
  private final Deadlines<Run> timeouts;
  private final Set<Run> timedOut = new HashSet<>();
  private final Set<Run> cancelled = new HashSet<>();
  private boolean skipsEpilogs;

  /** True between the two events of {@link #allocate}, when the job must not yet be started. */
  private boolean prologFollows;

  public Scripts(Ledger ledger, Supplier<Config> config, ScriptRunner runner) {
    this.ledger = ledger;
    this.config = config;
    this.runner = runner;
    this.epilogs = new WorkQueue<>(ledger);
    this.timeouts = new Deadlines<>(ledger);
  }

  /**
   * Posts {@code alloc}, and in the same record begins any prolog. Whether a job has one is then
   * settled for good, whatever the configuration of a later start says.
   */
  public void allocate(JobId id, ResourceSet resources) {
    prologFollows = settings(SiteScript.PROLOG) != null;
    ledger.post(id, new JobEvent.Alloc(resources));
    if (prologFollows) {
      ledger.post(id, new JobEvent.PrologStart(description(SiteScript.PROLOG)));
    }
    prologFollows = false;
  }

  /** No more epilogs are begun. */
  public void skipEpilogs() {
    skipsEpilogs = true;
  }

  private @Nullable ScriptConfig settings(SiteScript script) {
    return script.settingsIn(config.get().dispatch());
  }

  /** Whether nothing stands between the job and its tasks. */
  boolean mayStart(Job job) {
    return job.state() == JobState.RUN && job.prolog() != Phase.RUNNING && !prologFollows;
  }

  /** Whether nothing stands between a job that has ended and freeing its resources. */
  boolean mayFree(Job job) {
    return job.prolog() != Phase.RUNNING && job.epilog() != Phase.RUNNING && !needsEpilog(job);
  }

  private boolean needsEpilog(Job job) {
    return !skipsEpilogs && isReadyForEpilog(job);
  }

  private boolean isReadyForEpilog(Job job) {
    return settings(SiteScript.EPILOG) != null
        && job.epilog() == Phase.NOT_BEGUN
        && job.holdsResources()
        && job.isReleased()
        && job.prolog() != Phase.RUNNING;
  }

  @Override
  public void recover(Job job) {
    if (job.holdsResources()) {
      Arrays.stream(SiteScript.values())
          .filter(script -> script.phaseOf(job) == Phase.RUNNING)
          .forEach(script -> run(job, script));
      if (job.endedByException()) {
        cancel(job, SiteScript.PROLOG);
      }
      noteIfEnded(job);
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    switch (event.type()) {
      case RELEASE, PROLOG_FINISH -> noteIfEnded(after);
      case PROLOG_START -> run(after, SiteScript.PROLOG);
      case EPILOG_START -> run(after, SiteScript.EPILOG);
      case EXCEPTION -> {
        if (((JobEvent.Raised) event).isFatal()) {
          cancel(after, SiteScript.PROLOG);
          cancel(after, SiteScript.EPILOG);
        }
      }
      case FREE -> {
        forget(after, SiteScript.PROLOG);
        forget(after, SiteScript.EPILOG);
      }
      default -> {}
    }
  }

  /** A reload may add an epilog for a job that has ended and is not yet freed. */
  @Override
  public void onCluster(ClusterEvent event) {
    if (event.type() == ClusterEventType.CONFIGURE) {
      ledger.state().holders().forEach(this::noteIfEnded);
    }
  }

  private void forget(Job job, SiteScript script) {
    if (script.phaseOf(job) != Phase.NOT_BEGUN) {
      ledger.afterCommit(() -> runner.forgetScript(job, script));
    }
  }

  private void cancel(Job job, SiteScript script) {
    ScriptConfig settings = settings(script);
    Run run = new Run(job.id(), script);
    if (settings != null
        && settings.cancelOnException()
        && script.phaseOf(job) == Phase.RUNNING
        && !timedOut.contains(run)
        && cancelled.add(run)) {
      timeouts.clear(run);
      kill(job, script);
    }
  }

  private void kill(Job job, SiteScript script) {
    ledger.afterCommit(() -> runner.killScript(job, script));
  }

  private void noteIfEnded(Job job) {
    if (needsEpilog(job)) {
      epilogs.add(job.id());
    }
  }

  @Override
  public Timestamp due() {
    return Timestamp.min(epilogs.due(), timeouts.earliest());
  }

  @Override
  public void work() {
    epilogs.drain(
        id -> {
          Job job = ledger.state().jobs().find(id);
          if (job != null && isReadyForEpilog(job)) {
            ledger.post(id, new JobEvent.EpilogStart(description(SiteScript.EPILOG)));
          }
        });
    timeouts.drain(
        ledger.now(),
        run -> {
          timedOut.add(run);
          kill(ledger.state().job(run.job), run.script);
        });
  }

  /** Takes the news that a script has ended, as {@code Report.ScriptEnded} gives it. */
  public void ended(
      Job job, SiteScript script, int status, String note, List<ScriptFailure> failures) {
    if (script.phaseOf(job) != Phase.RUNNING) {
      return;
    }
    Run run = new Run(job.id(), script);
    timeouts.clear(run);
    if (status != 0) {
      blame(job, run, status, note, failures);
    }
    timedOut.remove(run);
    cancelled.remove(run);
    String description = description(script);
    ledger.post(
        job.id(),
        script == SiteScript.PROLOG
            ? new JobEvent.PrologFinish(description, status)
            : new JobEvent.EpilogFinish(description, status));
    if (script == SiteScript.PROLOG && !config.get().attached()) {
      beginLimit(ledger.state().job(job.id()));
    }
  }

  /** A job is not charged its prolog's time. Under Flux, that is for job-exec to decide. */
  private void beginLimit(Job job) {
    Timestamp expiration = job.endOfLimit(job.jobspec().duration(), true);
    if (job.state() == JobState.RUN && !expiration.equals(job.expiration())) {
      ledger.post(job.id(), new JobEvent.ResourceUpdate(expiration));
    }
  }

  private void blame(Job job, Run run, int status, String note, List<ScriptFailure> failures) {
    boolean wasCancelled = cancelled.contains(run);
    ScriptFailure everywhere =
        new ScriptFailure(
            job.resources().ranks(),
            status,
            note,
            wasCancelled || timedOut.contains(run)
                ? ScriptFailure.Ending.TERMINATED
                : ScriptFailure.Ending.BY_ITSELF);
    // Flux drains nothing for a script that ran on rank 0, and not on the job's nodes.
    boolean drains = !failures.isEmpty() || !config.get().attached();
    String name = run.script.label();
    List<String> causes = new ArrayList<>();
    for (ScriptFailure failure : failures.isEmpty() ? List.of(everywhere) : failures) {
      // A node is not at fault for giving up the script of a job that has been cancelled.
      if (wasCancelled && failure.ending() == ScriptFailure.Ending.TERMINATED) {
        continue;
      }
      List<String> hosts = hosts(job, failure.ranks());
      if (drains) {
        drain(
            hosts, name + " " + failure.verdict(wasCancelled) + " for job " + job.id().f58Plain());
      }
      causes.add(
          failure.describe(wasCancelled)
              + (failures.isEmpty() ? "" : " on " + place(hosts, failure.ranks())));
    }
    if (!causes.isEmpty()) {
      int severity = run.script == SiteScript.PROLOG ? JobEvent.Raised.FATAL : EPILOG_SEVERITY;
      // The exception below must not cancel the script that caused it, which has ended already.
      cancelled.add(run);
      ledger.raise(job.id(), name, severity, name + " " + summary(causes));
    }
  }

  private static List<String> hosts(Job job, IdSet ranks) {
    return job.resources().shares().stream()
        .filter(share -> ranks.contains(share.rank()))
        .map(ResourceSet.Share::host)
        .toList();
  }

  private static String place(List<String> hosts, IdSet ranks) {
    return Hostlist.compress(hosts) + (ranks.size() == 1 ? " (rank " : " (ranks ") + ranks + ")";
  }

  private static String summary(List<String> causes) {
    return causes.size() <= MAX_CAUSES
        ? String.join("; ", causes)
        : String.join("; ", causes.subList(0, MAX_CAUSES)) + "; and failed on other nodes";
  }

  private void drain(List<String> hosts, String reason) {
    ResourceGraph graph = ledger.state().resources();
    IdSet ranks = graph.named(hosts);
    if (!ranks.isEmpty()) {
      ledger.post(
          new ClusterEvent.NodeChange(
              ClusterEventType.DRAIN, ranks, graph.nodelist(ranks), reason, 0, ledger.owner()));
    }
  }

  /** After a restart the timeout starts again, since the script may have ended well meanwhile. */
  private void run(Job job, SiteScript script) {
    ledger.afterCommit(() -> runner.runScript(job, script));
    ScriptConfig settings = settings(script);
    if (settings != null && !settings.timeout().isZero()) {
      timeouts.set(new Run(job.id(), script), ledger.now().plus(settings.timeout()));
    }
  }

  private static String description(SiteScript script) {
    return "job-manager." + script.label();
  }
}
