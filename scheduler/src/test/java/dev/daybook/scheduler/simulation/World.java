package dev.daybook.scheduler.simulation;

import static dev.daybook.statemachine.event.ClusterEventType.GROW;
import static dev.daybook.statemachine.event.ClusterEventType.QUEUE_START;
import static dev.daybook.statemachine.event.ClusterEventType.UNDRAIN;
import static dev.daybook.statemachine.event.ClusterEventType.UP;

import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.scheduler.command.ChangeQueue;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.Resume;
import dev.daybook.scheduler.command.SetUrgency;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.FakeClock;
import dev.daybook.scheduler.fake.FakeExecutor;
import dev.daybook.scheduler.fake.FakeLog;
import dev.daybook.scheduler.fake.FakePlugins;
import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The production engine on one thread, with a seed choosing every command, every delay and every
 * fault, and the promises checked after each.
 */
public class World {
  private static final int ACTIONS = 400;

  /** The process dies between two records, wherever it happens to be. */
  private static final class Killed extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  public final FakeLog log = new FakeLog();
  private final FakeClock clock = new FakeClock();
  private final FakeExecutor executor = new FakeExecutor();
  private final FakePlugins plugins = new FakePlugins();
  private final Random random;
  private final Workload workload;
  private final Witness witness = new Witness(log);
  private final FakeSnapshots snapshots = new FakeSnapshots(log);
  private final List<Report> delivered = new ArrayList<>();

  private Config config;
  private State state;
  private Engine engine;
  private int appendsUntilKilled = -1;

  public World(long seed) {
    random = new Random(seed);
    workload = new Workload(random);
    config = workload.config();
  }

  /**
   * Called when the engine has heard everything and has nothing to do, with its last record and its
   * time.
   */
  protected void atRest(long seq, Timestamp now) {}

  /** Returns the state in which it came to rest. */
  public State run() {
    start();
    for (int i = 0; i < ACTIONS; i++) {
      try {
        act();
      } catch (Killed killed) {
        crash();
      }
      witness.checkLive(state);
      Invariants.checkResources(state, executor);
      if (log.room() == Log.Room.PLENTY
          && log.committed() == log.lastSeq()
          && executor.outbox().isEmpty()
          && plugins.hookCalls.isEmpty()
          && engine.waiting() == 0
          && !engine.idleTime().equals(Optional.of(Duration.ZERO))) {
        atRest(log.lastSeq(), clock.journalTime().orElseThrow());
      }
    }
    heal();
    return state;
  }

  private void act() {
    int roll = random.nextInt(100);
    if (roll < 18) {
      submit();
    } else if (roll < 28) {
      execute(workload.intervention(clock.wall()));
    } else if (roll < 52) {
      engine.step();
    } else if (roll < 68) {
      sync(
          random.nextBoolean()
              ? log.lastSeq()
              : random.nextLong(log.committed(), log.lastSeq() + 1));
    } else if (roll < 78) {
      answerPlugins(() -> random.nextInt(4) > 0, () -> random.nextInt(5) == 0);
      deliver(random.nextInt(executor.outbox().size() + 1));
    } else if (roll < 83 && !executor.running().isEmpty()) {
      exit(workload.pick(executor.running()));
    } else if (roll < 85) {
      CompletableFuture<FakeSnapshots.Taken> cut = new CompletableFuture<>();
      engine.ask(view -> new FakeSnapshots.Taken(view.state().cut(), view.lastSeq()), cut);
      expectWhenDurable(cut, "a snapshot's cut");
      witness.onReply(cut, snapshots::begin);
    } else if (roll < 87) {
      snapshots.publish(random.nextInt(4) == 0);
    } else if (roll < 93) {
      clock.advance(Duration.ofMillis(random.nextInt(20_000)));
    } else {
      fault();
    }
  }

  private void exit(JobId id) {
    executor.exit(id, workload.pick(List.of(0, 0, 1)), clock.wall());
  }

  /** The process is stopped while a job ends, and its engine wakes before its executor does. */
  private void stall() {
    JobId id = workload.pick(executor.running());
    boolean isInTime =
        state.job(id).isComputing()
            && state.job(id).expiration().isAfter(clock.journalTime().orElseThrow())
            && executor.outbox().isEmpty();
    exit(id);
    clock.advance(Duration.ofSeconds(random.nextInt(300)));
    engine.step();
    JobEvent.Raised raised = state.job(id).worstException();
    Invariants.require(
        !isInTime || raised == null || !raised.exceptionType().equals("timeout"),
        "a job that ended in time timed out",
        id);
  }

  private void fault() {
    switch (random.nextInt(11)) {
      // A failed sync is a crash too: the daemon halts, and any of the unsynced records may
      // survive.
      case 0 -> crash();
      case 1 -> appendsUntilKilled = random.nextInt(4);
      case 2 -> clock.step(Duration.ofMinutes(random.nextInt(-120, 120)));
      case 3 -> log.setRoom(workload.pick(List.of(Log.Room.RESERVE, Log.Room.NONE)));
      case 4 ->
          delivered.stream()
              .skip(random.nextInt(delivered.size() + 1))
              .limit(2)
              .forEach(engine::report);
      case 5 -> reload();
      case 6 -> executor.running().stream().findAny().ifPresent(any -> stall());
      default -> log.setRoom(Log.Room.PLENTY);
    }
  }

  private void reload() {
    Config next = workload.config();
    if (engine.reload(next, random.nextBoolean(), new CompletableFuture<>())) {
      config = next;
    }
  }

  /** A few in a row, which share the record that the next command writes. */
  private void submit() {
    long restsOn = log.lastSeq() + 1;
    do {
      Submit submission = workload.submission(clock.wall());
      CompletableFuture<Job> reply = new CompletableFuture<>();
      engine.submit(submission, reply);
      witness.onReply(
          reply,
          job -> {
            Invariants.require(
                log.committed() >= restsOn, "a reply left before it was durable", submission);
            witness.acknowledged(job.id());
            workload.learn(job.id());
          });
    } while (random.nextInt(3) == 0);
    CompletableFuture<Long> answer = new CompletableFuture<>();
    engine.ask(EngineView::lastSeq, answer);
    expectWhenDurable(answer, "a query");
  }

  private <R> void execute(Command<R> command) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    engine.execute(command, reply);
    expectWhenDurable(reply, command);
  }

  private void expectWhenDurable(CompletableFuture<?> reply, Object request) {
    long restsOn = log.lastSeq();
    witness.onReply(
        reply,
        unused ->
            Invariants.require(
                log.committed() >= restsOn, "a reply left before it was durable", request));
  }

  void sync(long seq) {
    tellEngine(log.syncTo(seq));
  }

  final void tellEngine(long committedSeq) {
    engine.committed(committedSeq);
    witness.rethrow();
  }

  /** Answers join the executor's reports, and are as late and as often repeated. */
  private void answerPlugins(BooleanSupplier more, BooleanSupplier badly) {
    while (!plugins.priorityRequests.isEmpty() && more.getAsBoolean()) {
      executor
          .outbox()
          .add(new Report.Priority(plugins.priorityRequests.removeLast(), random.nextInt(5)));
    }
    while (!plugins.hookCalls.isEmpty() && more.getAsBoolean()) {
      FakePlugins.HookCall call = plugins.hookCalls.removeLast();
      executor.outbox().add(badly.getAsBoolean() ? call.refuse("no") : call.accept());
    }
    while (!plugins.scripts.isEmpty() && more.getAsBoolean()) {
      executor.outbox().add(plugins.scripts.removeLast().exit(badly.getAsBoolean() ? 1 : 0));
    }
    while (!plugins.housekeeping.isEmpty() && more.getAsBoolean()) {
      FakePlugins.HousekeepingRun run = plugins.housekeeping.removeLast();
      run.ranks().stream().forEach(rank -> executor.outbox().add(run.finish(IdSet.of(rank))));
    }
  }

  private void deliver(int count) {
    List<Report> due = executor.outbox().subList(0, count);
    due.forEach(engine::report);
    delivered.addAll(due);
    due.clear();
  }

  private void crash() {
    do {
      log.crash(random.nextLong(log.lastSeq() - log.committed() + 1));
      executor.outbox().clear();
      plugins.crash();
      clock.advance(Duration.ofSeconds(random.nextInt(30)));
      if (random.nextInt(3) == 0) {
        clock.step(Duration.ofDays(random.nextInt(-400, 400)));
      } else if (random.nextInt(4) == 0) {
        clock.reboot();
      }
      if (random.nextInt(4) == 0) {
        config = workload.config();
      }
      if (log.room() == Log.Room.NONE) {
        log.setRoom(Log.Room.RESERVE);
      }
      appendsUntilKilled = random.nextInt(8) == 0 ? 0 : -1;
    } while (!start());
  }

  private boolean start() {
    Optional<Timestamp> elapsed = clock.journalTime();
    state = witness.recover(snapshots);
    try {
      engine =
          new Engine(state, config, plugins.with(clock, new MortalLog(), witness.guard(executor)));
      Invariants.require(
          elapsed.stream().allMatch(time -> time.until(state.time()).abs().toSeconds() <= 1),
          "a restart changed the elapsed time",
          state.time());
      Invariants.require(
          state.clock().toWall(state.time()).until(clock.wall()).abs().toSeconds() <= 1,
          "a date is not the wall clock's",
          state.time());
      return true;
    } catch (Killed killed) {
      return false;
    }
  }

  /** Once the faults stop, and every node and queue is back, every job must come to an end. */
  private void heal() {
    appendsUntilKilled = -1;
    log.setRoom(Log.Room.PLENTY);
    execute(new ChangeQueue(Cluster.OWNER, QUEUE_START, null, ""));
    for (int round = 0;
        state.counts().in(JobState.ACTIVE) + state.housekeeping().size() > 0;
        round++) {
      Invariants.require(
          round < 2000,
          "jobs never finished",
          state.jobs().stream().filter(job -> job.state().isActive()).findFirst());
      engine.step();
      sync(log.lastSeq());
      executor.running().stream()
          .filter(id -> !executor.isStopped(id))
          .forEach(id -> executor.exit(id, 0));
      answerPlugins(() -> true, () -> false);
      mend();
      Duration idle =
          executor.outbox().isEmpty() ? engine.idleTime().orElse(Duration.ZERO) : Duration.ZERO;
      deliver(executor.outbox().size());
      clock.advance(idle);
    }
    witness.checkLive(state);
    witness.checkFullReplay(state);
  }

  /** What an administrator would do. It is needed more than once, as late reports take effect. */
  private void mend() {
    if (state.resources().ranksIn(NodeState.UP).size() < state.resources().all().size()) {
      Stream.of(GROW, UP, UNDRAIN)
          .forEach(change -> execute(new ChangeNodes(Cluster.OWNER, Map.of(change, "all"), "", 1)));
    }
    for (Job job : state.cutJobs()) {
      if (job.isHeld() && job.state().isPending()) {
        execute(new SetUrgency(Cluster.OWNER, job.id(), 16));
      } else if (job.state() == JobState.RUN
          && job.isSuspended()
          && !job.interruption().wantsResume()) {
        execute(new Resume(Cluster.OWNER, job.id()));
      }
    }
  }

  private final class MortalLog implements Log {
    @Override
    public Room room() {
      return log.room();
    }

    @Override
    public long append(ByteBuffer payload) {
      long seq = log.append(payload);
      if (appendsUntilKilled >= 0 && appendsUntilKilled-- == 0) {
        throw new Killed();
      }
      return seq;
    }

    @Override
    public SecretsRef store(byte[] secrets) throws IOException {
      return log.store(secrets);
    }
  }
}
