package dev.daybook.scheduler.execution;

import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.core.Agenda;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.port.Plugins;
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

/**
 * Runs the prolog before a job's tasks and the epilog after them. One that fails, or overruns its
 * timeout, drains the nodes that it ran for; a prolog fails the job as well.
 */
public final class Scripts implements AllocationManager {
  /**
   * Nodes on which a script failed in the same way.
   *
   * @param note empty if the status says it all
   * @param terminated whether it ended because {@link Plugins#killScript} told it to
   */
  public record Failure(IdSet ranks, int waitStatus, String note, boolean terminated) {}

  private record Run(JobId job, Plugins.Script script) {}

  /** How many kinds of failure an exception spells out. Each drain has its own reason. */
  private static final int MAX_CAUSES = 4;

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
          .filter(script -> script.phaseOf(job) == Phase.RUNNING)
          .forEach(script -> run(job, script));
      if (cancelsProlog(job)) {
        kill(job, Plugins.Script.PROLOG);
      }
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
    if (cancelsProlog(after) && !cancelsProlog(before)) {
      kill(after, Plugins.Script.PROLOG);
    }
  }

  private boolean cancelsProlog(Job job) {
    DispatchConfig.Script prolog = config.prolog();
    return prolog != null
        && prolog.cancelOnException()
        && job.prolog() == Phase.RUNNING
        && job.endedByException();
  }

  private void kill(Job job, Plugins.Script script) {
    ledger.afterCommit(() -> plugins.killScript(job, script));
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
          timedOut.add(run);
          kill(ledger.state().job(run.job), run.script);
        });
  }

  /** Takes the news that a script has ended, as {@code Report.ScriptEnded} gives it. */
  public void ended(
      Job job, Plugins.Script script, int status, String note, List<Failure> failures) {
    if (script.phaseOf(job) != Phase.RUNNING) {
      return;
    }
    Run run = new Run(job.id(), script);
    timeouts.clear(run);
    boolean late = timedOut.remove(run);
    if (status != 0) {
      boolean cancelled = !late && cancelsProlog(job);
      Failure everywhere = new Failure(job.resources().ranks(), status, note, late || cancelled);
      List<String> causes = new ArrayList<>();
      for (Failure failure : failures.isEmpty() ? List.of(everywhere) : failures) {
        // A node is not at fault for giving up the prolog of a job that has been cancelled.
        if (!(cancelled && failure.terminated)) {
          String how = describe(failure);
          List<String> hosts = hosts(job, failure.ranks);
          drain(hosts, script.label() + " of job " + job.id().f58Plain() + " " + how);
          causes.add(failures.isEmpty() ? how : how + " on " + place(hosts, failure.ranks));
        }
      }
      if (script == Plugins.Script.PROLOG && !causes.isEmpty()) {
        ledger.raise(job.id(), "prolog", JobEvent.Raised.FATAL, "prolog " + summary(causes));
      }
    }
    String description = description(script);
    ledger.post(
        job.id(),
        script == Plugins.Script.PROLOG
            ? new JobEvent.PrologFinish(description, status)
            : new JobEvent.EpilogFinish(description, status));
  }

  private static String describe(Failure failure) {
    if (failure.terminated) {
      return "timed out";
    }
    return failure.note.isEmpty()
        ? "exited with code " + (failure.waitStatus >> 8)
        : "failed: " + failure.note;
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
  private void run(Job job, Plugins.Script script) {
    ledger.afterCommit(() -> plugins.runScript(job, script));
    DispatchConfig.Script settings = script.settingsIn(config);
    if (settings != null && !settings.timeout().isZero()) {
      timeouts.set(new Run(job.id(), script), ledger.now().plus(settings.timeout()));
    }
  }

  private static String description(Plugins.Script script) {
    return "job-manager." + script.label();
  }
}
