package dev.daybook.scheduler.execution;

import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.core.Agenda;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.port.Plugins;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Phase;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs the prolog before a job's tasks and the epilog after them. One that fails, or overruns its
 * timeout, drains the job's nodes; a prolog fails the job as well.
 */
public final class Scripts implements Manager {
  private record Run(JobId job, Plugins.Script script) {}

  private final Ledger ledger;
  private final DispatchConfig config;
  private final Plugins plugins;
  private final Agenda<JobId> epilogs;
  private final Deadlines<Run> timeouts;
  private final Set<Run> timedOut = new HashSet<>();

  /** True between the two events of {@link #allocate}, when the job must not yet be started. */
  private boolean prologFollows;

  public Scripts(Ledger ledger, DispatchConfig config, Plugins plugins) {
    this.ledger = ledger;
    this.config = config;
    this.plugins = plugins;
    this.epilogs = new Agenda<>(ledger);
    this.timeouts = new Deadlines<>(ledger);
  }

  /**
   * Posts {@code alloc}, and in the same record begins any prolog. Whether a job has one is then
   * settled for good, whatever the configuration of a later start says.
   */
  public void allocate(JobId id, ResourceSet resources) {
    prologFollows = config.prolog() != null;
    ledger.post(id, new JobEvent.Alloc(resources));
    if (prologFollows) {
      ledger.post(id, new JobEvent.PrologStart(description(Plugins.Script.PROLOG)));
    }
    prologFollows = false;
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
    return config.epilog() != null
        && job.epilog() == Phase.NOT_BEGUN
        && job.holdsResources()
        && job.isReleased()
        && job.prolog() != Phase.RUNNING;
  }

  @Override
  public void recover(Job job) {
    if (job.holdsResources()) {
      Arrays.stream(Plugins.Script.values())
          .filter(script -> phase(job, script) == Phase.RUNNING)
          .forEach(script -> run(job, script));
      noteIfEnded(job);
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    switch (event.type()) {
      case RELEASE, PROLOG_FINISH -> noteIfEnded(after);
      case PROLOG_START -> run(after, Plugins.Script.PROLOG);
      case EPILOG_START -> run(after, Plugins.Script.EPILOG);
      default -> {}
    }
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
        id -> ledger.post(id, new JobEvent.EpilogStart(description(Plugins.Script.EPILOG))));
    timeouts.drain(
        ledger.now(),
        run -> {
          Job job = ledger.state().job(run.job);
          timedOut.add(run);
          ledger.afterCommit(() -> plugins.killScript(job, run.script));
        });
  }

  /** Takes the news that a script has ended, with a wait status. */
  public void ended(Job job, Plugins.Script script, int status, String note) {
    if (phase(job, script) != Phase.RUNNING) {
      return;
    }
    Run run = new Run(job.id(), script);
    timeouts.clear(run);
    String how =
        timedOut.remove(run)
            ? "timed out"
            : note.isEmpty() ? "exited with code " + (status >> 8) : "failed: " + note;
    if (status != 0) {
      drain(job, script.label() + " of job " + job.id().f58Plain() + " " + how);
      if (script == Plugins.Script.PROLOG) {
        ledger.raise(job.id(), "prolog", JobEvent.Raised.FATAL, "prolog " + how);
      }
    }
    String description = description(script);
    ledger.post(
        job.id(),
        script == Plugins.Script.PROLOG
            ? new JobEvent.PrologFinish(description, status)
            : new JobEvent.EpilogFinish(description, status));
  }

  private void drain(Job job, String reason) {
    ResourceGraph graph = ledger.state().resources();
    IdSet ranks =
        graph.named(job.resources().shares().stream().map(ResourceSet.Share::host).toList());
    if (!ranks.isEmpty()) {
      ledger.post(
          new ClusterEvent.NodeChange(
              ClusterEventType.DRAIN, ranks, graph.nodelist(ranks), reason, 0, ledger.owner()));
    }
  }

  /** After a restart the timeout starts again, since the script may have ended well meanwhile. */
  private void run(Job job, Plugins.Script script) {
    ledger.afterCommit(() -> plugins.runScript(job, script));
    DispatchConfig.Script settings = settings(script);
    if (settings != null && !settings.timeout().isZero()) {
      timeouts.set(new Run(job.id(), script), ledger.now().plus(settings.timeout()));
    }
  }

  private DispatchConfig.@Nullable Script settings(Plugins.Script script) {
    return script == Plugins.Script.PROLOG ? config.prolog() : config.epilog();
  }

  private static Phase phase(Job job, Plugins.Script script) {
    return script == Plugins.Script.PROLOG ? job.prolog() : job.epilog();
  }

  private static String description(Plugins.Script script) {
    return "job-manager." + script.label();
  }
}
