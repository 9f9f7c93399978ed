package dev.daybook.backend.nodes;

import dev.daybook.backend.broker.Broker;
import dev.daybook.backend.plugin.SiteScripts;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.port.Plugins;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Phase;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Runs prologs and epilogs through Flux: on each of a job's ranks with {@code per-rank}, and else
 * once, on rank 0. Each rank keeps its own record of a script, so asking again after a restart
 * follows the first run and never makes a second. Any thread may call it.
 */
public final class NodeScripts implements Plugins, AutoCloseable {
  private static final IdSet LEADER = IdSet.of(0);

  private record Key(JobId job, Script script) {
    String name() {
      return job.f58Plain() + "." + script.label();
    }
  }

  private final DispatchConfig config;
  private final Consumer<Report> reports;
  private final Loop loop = new Loop("node-scripts");
  private final Rexec rexec;
  private final Map<Key, ScriptRun> runs = new HashMap<>();

  /**
   * @throws FormatException if a configured script could never be run
   */
  public NodeScripts(Broker broker, DispatchConfig config, Consumer<Report> reports) {
    this.config = config;
    this.reports = reports;
    this.rexec = new Rexec(broker, loop);
    for (Script script : Script.values()) {
      check(script);
    }
  }

  private void check(Script script) {
    DispatchConfig.Script settings = script.settingsIn(config);
    if (settings == null || !settings.command().get(0).contains("/")) {
      return;
    }
    String program = settings.command().get(0);
    String what = "job-manager." + script.label() + ".command: " + FormatException.quote(program);
    if (!program.startsWith("/")) {
      throw new FormatException(
          what + " would be sought in an empty directory; give its full path");
    }
    if (!settings.perRank() && !new File(program).canExecute()) {
      throw new FormatException(
          what + " cannot be run on this host; set per-rank = true to run it on the job's nodes");
    }
  }

  @Override
  public void runScript(Job job, Script script) {
    loop.run(() -> begin(job, new Key(job.id(), script)));
  }

  private void begin(Job job, Key key) {
    if (runs.containsKey(key)) {
      return;
    }
    DispatchConfig.Script settings = key.script.settingsIn(config);
    ScriptRun run =
        new ScriptRun(
            job, key.script, ranks(job, key.script), settings == null || settings.perRank());
    runs.put(key, run);
    List<String> arguments = new ArrayList<>(List.of("run", key.name()));
    arguments.addAll(SiteScripts.command(settings));
    // The broker adds FLUX_URI.
    RemoteCommand command = RemoteCommand.script(arguments, SiteScripts.variables(job));
    for (int rank : run.pending()) {
      rexec.runInBackground(
          rank,
          key.name(),
          command,
          outcome -> {
            run.ended(rank, outcome);
            reportIfOver(key, run);
          });
    }
  }

  /** Sends TERM. A rank that outlasts the kill timeout is sent KILL, and is not waited for. */
  @Override
  public void killScript(Job job, Script script) {
    Key key = new Key(job.id(), script);
    DispatchConfig.Script settings = script.settingsIn(config);
    Duration grace =
        settings == null ? DispatchConfig.Script.DEFAULT_KILL_TIMEOUT : settings.killTimeout();
    loop.run(
        () -> {
          ScriptRun run = runs.get(key);
          if (run != null) {
            signal(key, run, "TERM");
            loop.after(
                grace,
                () -> {
                  signal(key, run, "KILL");
                  run.abandon("it did not end within " + Fsd.format(grace) + " of TERM");
                  reportIfOver(key, run);
                });
          }
        });
  }

  /** Removes the nodes' records of a job's scripts. Call it only once the job's end is durable. */
  public void forget(Job job) {
    List<String> arguments = new ArrayList<>(List.of("forget"));
    IdSet ranks = IdSet.EMPTY;
    for (Script script : Script.values()) {
      if (script.phaseOf(job) != Phase.NOT_BEGUN) {
        arguments.add(new Key(job.id(), script).name());
        ranks = ranks.union(ranks(job, script));
      }
    }
    if (!ranks.isEmpty()) {
      int[] targets = ranks.stream().toArray();
      loop.run(() -> runOn(targets, arguments));
    }
  }

  /** Leaves the scripts running. */
  @Override
  public void close() {
    loop.close();
  }

  private void signal(Key key, ScriptRun run, String signal) {
    runOn(run.pending(), List.of("kill", key.name(), signal));
  }

  private void runOn(int[] ranks, List<String> arguments) {
    RemoteCommand command = RemoteCommand.script(arguments, Map.of());
    for (int rank : ranks) {
      rexec.run(rank, command, outcome -> {});
    }
  }

  private void reportIfOver(Key key, ScriptRun run) {
    if (run.isOver() && runs.remove(key, run)) {
      reports.accept(run.report());
    }
  }

  /** One that is no longer configured may have begun in either place. */
  private IdSet ranks(Job job, Script script) {
    DispatchConfig.Script settings = script.settingsIn(config);
    IdSet own = job.resources().ranks();
    return settings == null ? own.union(LEADER) : settings.perRank() ? own : LEADER;
  }
}
