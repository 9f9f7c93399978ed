package dev.daybook.backend.attached.scripts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.plugin.ScriptEnvironment;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.config.ScriptConfig;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a site's scripts through Flux: on each of a job's ranks or, for a prolog or epilog without
 * {@code per-rank}, once on rank 0. Each rank keeps its own record of a script, so asking again
 * after a restart follows the first run and never makes a second. Any thread may call it.
 */
public final class NodeScripts implements ScriptRunner, AutoCloseable {
  private static final IdSet LEADER = IdSet.of(0);
  private static final int SIGTERM = 15;

  /** Records are removed this long after the first of them is due, by one command on each node. */
  private static final Duration FORGET_AFTER = Duration.ofSeconds(1);

  /** This keeps that command far below the limit on the size of a program's arguments. */
  private static final int NAMES_PER_FORGET = 500;

  private record Key(JobId job, SiteScript script) {
    String name() {
      return job.f58Plain() + "." + script.label();
    }
  }

  private final Supplier<DispatchConfig> config;
  private final Consumer<Report> reports;
  private final ConfinedThread loop = new ConfinedThread("node-scripts");
  private final Rexec rexec;
  private final ScriptLog log;
  private final Map<Key, ScriptRun> runs = new HashMap<>();
  private final Map<Integer, List<String>> forgottenByRank = new HashMap<>();

  public NodeScripts(Broker broker, Supplier<DispatchConfig> config, Consumer<Report> reports) {
    this.config = config;
    this.reports = reports;
    this.rexec = new Rexec(broker, loop);
    this.log = new ScriptLog(broker, config);
  }

  @Override
  public void runScript(Job job, SiteScript script) {
    ScriptConfig settings = script.settingsIn(config.get());
    Key key = new Key(job.id(), script);
    ScriptRun run =
        new ScriptRun(job, script, ranks(job, settings), settings == null || settings.perRank());
    loop.run(
        () -> {
          if (runs.putIfAbsent(key, run) == null) {
            start(
                job,
                script,
                settings,
                run.pending(),
                (rank, outcome) -> {
                  run.ended(rank, outcome);
                  reportIfOver(key, run);
                });
          }
        });
  }

  @Override
  public void runHousekeeping(Job job, IdSet ranks) {
    ScriptConfig settings = config.get().housekeeping();
    loop.run(
        () ->
            start(
                job,
                SiteScript.HOUSEKEEPING,
                settings,
                ranks,
                (rank, outcome) ->
                    reports.accept(
                        new Report.Housekept(job.id(), IdSet.of(rank), outcome.problem()))));
  }

  private void start(
      Job job,
      SiteScript script,
      @Nullable ScriptConfig settings,
      IdSet ranks,
      BiConsumer<Integer, ScriptOutcome> onEnd) {
    String name = new Key(job.id(), script).name();
    List<String> arguments = new ArrayList<>(List.of("run", name));
    ScriptEnvironment.variables(job, script)
        .forEach((variable, value) -> arguments.add(variable + "=" + value));
    arguments.add("--");
    arguments.addAll(ScriptEnvironment.command(settings));
    RemoteCommand command = RemoteCommand.script(arguments);
    ranks.stream()
        .forEach(
            rank ->
                rexec.runInBackground(
                    rank,
                    name,
                    command,
                    outcome -> {
                      Runnable end =
                          () -> {
                            log.ended(job, script, rank, outcome);
                            onEnd.accept(rank, ScriptOutcome.of(outcome));
                          };
                      if (outcome.stdout().endsWith("output")) {
                        rexec.run(
                            rank,
                            RemoteCommand.script(List.of("output", name)),
                            output -> {
                              log.output(job, script, rank, output);
                              end.run();
                            });
                      } else {
                        end.run();
                      }
                    }));
  }

  /** Sends TERM. A rank that outlasts the kill timeout is sent KILL, and is not waited for. */
  @Override
  public void killScript(Job job, SiteScript script) {
    Key key = new Key(job.id(), script);
    ScriptConfig settings = script.settingsIn(config.get());
    Duration grace = settings == null ? ScriptConfig.DEFAULT_KILL_TIMEOUT : settings.killTimeout();
    loop.run(
        () -> {
          ScriptRun run = runs.get(key);
          if (run != null) {
            run.terminating();
            signal(key, run.pending(), SIGTERM);
            loop.after(
                grace,
                () -> {
                  signal(key, run.pending(), SuspensionSignal.KILL.number);
                  run.abandon("it did not end within " + Fsd.format(grace) + " of TERM");
                  reportIfOver(key, run);
                });
          }
        });
  }

  @Override
  public void signalHousekeeping(Job job, IdSet ranks, int signal) {
    loop.run(() -> signal(new Key(job.id(), SiteScript.HOUSEKEEPING), ranks, signal));
  }

  /** Removes the nodes' records of it. */
  @Override
  public void forgetScript(Job job, SiteScript script) {
    IdSet ranks = ranks(job, script.settingsIn(config.get()));
    String name = new Key(job.id(), script).name();
    loop.run(
        () -> {
          if (forgottenByRank.isEmpty()) {
            loop.after(FORGET_AFTER, this::removeForgotten);
          }
          ranks.stream()
              .forEach(
                  rank ->
                      forgottenByRank.computeIfAbsent(rank, first -> new ArrayList<>()).add(name));
        });
  }

  private void removeForgotten() {
    forgottenByRank.forEach(
        (rank, names) -> {
          for (int from = 0; from < names.size(); from += NAMES_PER_FORGET) {
            List<String> arguments = new ArrayList<>(List.of("forget"));
            arguments.addAll(names.subList(from, Math.min(names.size(), from + NAMES_PER_FORGET)));
            runOn(IdSet.of(rank), arguments);
          }
        });
    forgottenByRank.clear();
  }

  /** The settings and the runs under way, as {@code flux jobtap query perilog.so} shows them. */
  public CompletableFuture<ObjectNode> describe() {
    return CompletableFuture.supplyAsync(
        () -> {
          ObjectNode json = Json.object();
          json.putObject("conf")
              .<ObjectNode>set("prolog", describe(config.get().prolog()))
              .set("epilog", describe(config.get().epilog()));
          ObjectNode underWay = json.putObject("procs");
          runs.forEach((key, run) -> underWay.set(key.job.f58Plain(), run.describe()));
          return json;
        },
        loop::run);
  }

  private static ObjectNode describe(@Nullable ScriptConfig settings) {
    ObjectNode json = Json.object();
    if (settings != null) {
      settings.command().forEach(json.putArray("command")::add);
      json.put("per_rank", settings.perRank())
          .put("cancel_on_exception", settings.cancelOnException())
          .put("timeout", Fsd.seconds(settings.timeout()))
          .put("kill-timeout", Fsd.seconds(settings.killTimeout()));
    }
    return json;
  }

  /** Leaves the scripts running. */
  @Override
  public void close() {
    loop.close();
  }

  private void signal(Key key, IdSet ranks, int signal) {
    runOn(ranks, List.of("kill", key.name(), Integer.toString(signal)));
  }

  private void runOn(IdSet ranks, List<String> arguments) {
    RemoteCommand command = RemoteCommand.script(arguments);
    ranks.stream().forEach(rank -> rexec.run(rank, command, outcome -> {}));
  }

  private void reportIfOver(Key key, ScriptRun run) {
    if (run.isOver() && runs.remove(key, run)) {
      reports.accept(run.report());
    }
  }

  /**
   * The ranks on which to look for a script. One that is no longer configured may have begun on
   * rank 0 or on the job's.
   */
  private static IdSet ranks(Job job, @Nullable ScriptConfig settings) {
    IdSet own = job.resources().ranks();
    return settings == null ? own.union(LEADER) : settings.perRank() ? own : LEADER;
  }
}
