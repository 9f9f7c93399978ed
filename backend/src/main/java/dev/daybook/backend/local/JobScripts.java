package dev.daybook.backend.local;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.plugin.SiteScripts;
import dev.daybook.backend.process.Identity;
import dev.daybook.backend.process.Launch;
import dev.daybook.backend.process.LocalProcesses;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.port.Plugins;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs prologs and epilogs as jobs of one task, each kind in a spool of its own, so that they too
 * outlive the daemon and never run twice. Any thread may call it.
 */
public final class JobScripts implements Plugins, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobScripts.class);

  private final Consumer<Report> reports;
  private final Map<Script, Runner> runners = new EnumMap<>(Script.class);

  public JobScripts(StateDirectory dir, DispatchConfig config, Consumer<Report> reports)
      throws IOException {
    this.reports = reports;
    for (Script script : Script.values()) {
      open(dir, script, script.settingsIn(config));
    }
  }

  private void open(StateDirectory dir, Script script, DispatchConfig.@Nullable Script settings)
      throws IOException {
    Path spool = dir.spool().resolve(script.label());
    if (settings != null || Files.exists(spool)) {
      List<String> command = SiteScripts.command(settings);
      runners.put(script, new Runner(script, command, spool, "local://" + dir.socket()));
    }
  }

  /** Runs a script or, if it was ever begun, finds it again. Always answered. */
  @Override
  public void runScript(Job job, Script script) {
    Runner runner = runners.get(script);
    if (runner == null) {
      reports.accept(new Report.ScriptEnded(job.id(), script, 0, ""));
    } else {
      runner.processes.start(job.id(), false, () -> launch(job, runner.command));
    }
  }

  /** A script that is cut short has failed, even if it catches the signal and exits with 0. */
  @Override
  public void killScript(Job job, Script script) {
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

  /** It runs as a job of one node, so the count of the real job's nodes is put back afterwards. */
  private static Launch launch(Job job, List<String> command) {
    ResourceSet all = job.resources();
    ObjectNode jobspec = Json.object();
    command.forEach(jobspec.putArray("tasks").addObject().putArray("command")::add);
    ObjectNode environment = jobspec.withObject("/attributes/system/environment");
    SiteScripts.variables(job).forEach(environment.put("PATH", SiteScripts.PATH)::put);
    ObjectNode options = jobspec.withObject("/attributes/system/shell/options");
    options.put("cpu-affinity", "off").put("gpu-affinity", "off");
    options.withObject("/input/stdin").put("path", "/dev/null");
    options.putObject("per-resource").put("type", "node");
    options.putObject("env-expand").put("FLUX_JOB_NNODES", Integer.toString(all.shares().size()));
    ResourceSet firstNode =
        new ResourceSet(all.shares().subList(0, 1), 1, Map.of(), job.submitted(), all.expiration());
    return new Launch(job.id(), Identity.THIS.userid(), jobspec, firstNode);
  }

  /** Every job's prolog, or every job's epilog. */
  private final class Runner implements LocalProcesses.Listener {
    private final Script script;
    private final List<String> command;
    private final LocalProcesses processes;
    private final Map<JobId, String> problems = new ConcurrentHashMap<>();

    Runner(Script script, List<String> command, Path spool, String fluxUri) throws IOException {
      this.script = script;
      this.command = command;
      this.processes = new LocalProcesses(spool, fluxUri, this);
    }

    @Override
    public void started(JobId id) {}

    @Override
    public void exception(JobId id, String type, String note) {
      problems.put(id, note);
    }

    @Override
    public void ended(JobId id, OptionalInt waitStatus) {
      String problem = problems.remove(id);
      String note = problem != null ? problem : waitStatus.isEmpty() ? "its status was lost" : "";
      int status =
          waitStatus.orElse(0) == 0 && !note.isEmpty() ? WaitStatus.FAILED : waitStatus.orElse(0);
      if (status != 0) {
        log(id, note.isEmpty() ? "exit code " + (status >> 8) : note);
      }
      reports.accept(new Report.ScriptEnded(id, script, status, note));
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
