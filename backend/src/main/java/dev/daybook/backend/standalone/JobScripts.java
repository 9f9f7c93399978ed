package dev.daybook.backend.standalone;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.backend.plugin.ScriptEnvironment;
import dev.daybook.backend.standalone.process.Launch;
import dev.daybook.backend.standalone.process.LocalProcesses;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs prologs, epilogs and housekeeping as jobs of one task, each kind in a spool of its own, so
 * that they too outlive the daemon and never run twice. Any thread may call it.
 */
public final class JobScripts implements ScriptRunner, Reloader.Dependent, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobScripts.class);

  private static final IdSet EVERY_RANK = IdSet.range(0, 1 << 20);

  private final Consumer<Report> reports;
  private final StateDirectory dir;
  private final Map<SiteScript, Runner> runners = new ConcurrentHashMap<>();
  private volatile DispatchConfig config;

  public JobScripts(StateDirectory dir, DispatchConfig config, Consumer<Report> reports)
      throws IOException {
    this.dir = dir;
    this.reports = reports;
    this.config = config;
    openSpools(config);
  }

  @Override
  public Runnable prepare(Config next) throws IOException {
    openSpools(next.dispatch());
    return () -> config = next.dispatch();
  }

  private void openSpools(DispatchConfig settings) throws IOException {
    for (SiteScript script : SiteScript.values()) {
      Path spool = dir.spool().resolve(script.label());
      if (!runners.containsKey(script)
          && (script.settingsIn(settings) != null || Files.exists(spool))) {
        runners.put(script, new Runner(script, spool, "local://" + dir.socket()));
      }
    }
  }

  /** Housekeeping runs once on this host, and stands for all the ranks. */
  @Override
  public void runHousekeeping(Job job, IdSet ranks) {
    runScript(job, SiteScript.HOUSEKEEPING);
  }

  @Override
  public void signalHousekeeping(Job job, IdSet ranks, int signal) {
    Optional.ofNullable(runners.get(SiteScript.HOUSEKEEPING))
        .ifPresent(runner -> runner.processes.signal(job.id(), signal));
  }

  private void report(JobId id, SiteScript script, int status, String note) {
    String problem =
        status == 0 || !note.isEmpty() ? note : "exit code " + WaitStatus.exitCode(status);
    reports.accept(
        script == SiteScript.HOUSEKEEPING
            ? new Report.Housekept(id, EVERY_RANK, problem)
            : new Report.ScriptEnded(id, script, status, note));
  }

  /** Runs a script or, if it was ever begun, finds it again. Always answered. */
  @Override
  public void runScript(Job job, SiteScript script) {
    Runner runner = runners.get(script);
    if (runner == null) {
      report(job.id(), script, 0, "");
    } else {
      List<String> command = ScriptEnvironment.command(script.settingsIn(config));
      runner.processes.start(job.id(), false, () -> launch(job, script, command));
    }
  }

  /** A script that is cut short has failed, even if it catches the signal and exits with 0. */
  @Override
  public void killScript(Job job, SiteScript script) {
    Runner runner = runners.get(script);
    if (runner != null) {
      runner.problems.put(job.id(), "it was terminated");
      runner.processes.terminate(job.id());
    }
  }

  /** Removes the files of a purged job's scripts. */
  void forget(Job job) {
    runners.values().forEach(runner -> runner.processes.forget(job.id()));
  }

  void forgetAll(Predicate<JobId> purged) throws IOException {
    for (Runner runner : runners.values()) {
      runner.processes.forgetAll(purged);
    }
  }

  /** Leaves the scripts running. */
  @Override
  public void close() {
    runners.values().forEach(runner -> runner.processes.close());
  }

  /** A script runs as a job of one node, so FLUX_JOB_NNODES is set back to the real job's count. */
  private static Launch launch(Job job, SiteScript script, List<String> command) {
    ResourceSet all = job.resources();
    ObjectNode jobspec = Json.object();
    command.forEach(jobspec.putArray("tasks").addObject().putArray("command")::add);
    ObjectNode environment = jobspec.withObject("/attributes/system/environment");
    ScriptEnvironment.variables(job, script)
        .forEach(environment.put("PATH", ScriptEnvironment.PATH)::put);
    ObjectNode options = jobspec.withObject("/attributes/system/shell/options");
    options.put("cpu-affinity", "off").put("gpu-affinity", "off");
    options.withObject("/input/stdin").put("path", "/dev/null");
    options.putObject("per-resource").put("type", "node");
    options.putObject("env-expand").put("FLUX_JOB_NNODES", Integer.toString(all.shares().size()));
    ResourceSet firstNode =
        new ResourceSet(all.shares().subList(0, 1), 1, Map.of(), job.submitted(), all.expiration());
    return new Launch(job.id(), ProcessUser.THIS.userid(), jobspec, firstNode);
  }

  /** One kind of script, for every job. */
  private final class Runner implements LocalProcesses.Listener {
    private final SiteScript script;

    private final LocalProcesses processes;
    private final Map<JobId, String> problems = new ConcurrentHashMap<>();

    Runner(SiteScript script, Path spool, String fluxUri) throws IOException {
      this.script = script;

      this.processes = new LocalProcesses(spool, fluxUri, this, () -> 0);
    }

    @Override
    public void started(JobId id) {}

    @Override
    public void exception(JobId id, String type, int severity, String note) {
      if (severity == JobEvent.Raised.FATAL) {
        problems.put(id, note);
      }
    }

    @Override
    public void ended(JobId id, OptionalInt waitStatus, Timestamp wallTime) {
      String problem = problems.remove(id);
      String note = problem != null ? problem : waitStatus.isEmpty() ? "its status was lost" : "";
      int status =
          waitStatus.orElse(0) == 0 && !note.isEmpty() ? WaitStatus.FAILED : waitStatus.orElse(0);
      if (status != 0) {
        log(id, note.isEmpty() ? "exit code " + (status >> 8) : note);
      }
      report(id, script, status, note);
    }

    private void log(JobId id, String cause) {
      String name = script.label() + " of job " + id.f58Plain();
      LOG.warn("The {} failed: {}", name, cause);
      try {
        for (String line : processes.lastLines(id)) {
          LOG.warn("{}: {}", name, line.replaceAll("\\p{Cc}", " "));
        }
      } catch (IOException e) {
        LOG.warn("Cannot read the output of the {}: {}", name, e.toString());
      }
    }
  }
}
