package dev.daybook.scheduler.fake;

import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.scheduler.command.ChangeQueue;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.Raise;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.SetUrgency;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Toml;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The production engine on a fake clock, log and executor. Each action runs until all is quiet. */
public final class Cluster {
  public static final Caller OWNER = new Caller(0, true);

  public final FakeClock clock;
  public final FakeLog log = new FakeLog();
  public final FakeExecutor executor = new FakeExecutor();

  public final FakePlugins plugins = new FakePlugins();

  private Config config;
  private State state;
  private Engine engine;

  public Cluster(String toml) {
    this(toml, new FakeClock());
  }

  public Cluster(String toml, FakeClock clock) {
    this.clock = clock;

    restart(toml);
  }

  /** The configuration of nodes n0, n1 and so on. More keys of that entry may follow it. */
  public static String nodesOf(int count, int cores) {
    return "[[resource.config]]\nhosts = \"n[0-%d]\"\ncores = \"%s\"\n"
        .formatted(count - 1, IdSet.range(0, cores - 1));
  }

  public static Config config(String toml) {
    var traits =
        new Inventory.Traits(IdSet.of(0), IdSet.EMPTY, IdSet.EMPTY, 0, "", List.of(), false);
    return Config.parse(Toml.parse(toml), new Inventory.Host(0, "here", traits));
  }

  /** Kills the backend, and starts another from the journal. */
  public void restart() {
    log.crash(0);
    plugins.crash();
    executor.outbox().clear();
    state = log.replay(new State(), 0, log.lastSeq());
    engine = new Engine(state, config, plugins.with(clock, log, executor));
    settle();
  }

  public void restart(String toml) {
    config = config(toml);
    restart();
  }

  public void restart(Config other) {
    config = other;
    restart();
  }

  public void crashFor(long seconds) {
    clock.outage(Duration.ofSeconds(seconds));
    restart();
  }

  public void settle() {
    do {
      executor.outbox().forEach(engine::report);
      executor.outbox().clear();
      engine.step();
      engine.committed(log.syncTo(log.lastSeq()));
    } while (!executor.outbox().isEmpty()
        || engine.idleTime().filter(Duration::isZero).isPresent());
  }

  /** Lets time pass, stopping at each instant at which something is due. */
  public void advance(long seconds) {
    Duration left = Duration.ofSeconds(seconds);
    while (!left.isZero()) {
      Duration hop = Collections.min(List.of(left, engine.idleTime().orElse(left)));
      clock.advance(hop);
      left = left.minus(hop);
      settle();
    }
  }

  /** Throws the command's refusal, if it is refused. */
  public <R> R run(Command<R> command) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    engine.execute(command, reply);
    return settled(reply);
  }

  /** Throws the refusal, if it is refused. */
  public void reload(String toml, boolean force) {
    CompletableFuture<Config> reply = new CompletableFuture<>();
    engine.reload(config(toml), force, reply);
    config = settled(reply);
  }

  private <R> R settled(CompletableFuture<R> reply) {
    settle();
    try {
      return reply.getNow(null);
    } catch (CompletionException e) {
      throw (RuntimeException) e.getCause();
    }
  }

  public void report(Report report) {
    engine.report(report);
    settle();
  }

  public JobId submit(Spec spec) {
    return run(spec.toCommand()).id();
  }

  public void exit(JobId id, int code) {
    executor.exit(id, code);
    settle();
  }

  public void cancel(JobId id) {
    run(new Raise(OWNER, id, "cancel", 0, ""));
  }

  public void urgency(JobId id, int urgency) {
    run(new SetUrgency(OWNER, id, urgency));
  }

  public void nodes(ClusterEventType change, String targets) {
    run(new ChangeNodes(OWNER, Map.of(change, targets), "test", 0));
  }

  public void queues(ClusterEventType change) {
    run(new ChangeQueue(OWNER, change, null, "test"));
  }

  public Engine engine() {
    return engine;
  }

  public State state() {
    return state;
  }

  public Job job(JobId id) {
    return state.job(id);
  }

  public JobAssert check(JobId id) {
    return new JobAssert(job(id));
  }
}
