package dev.daybook.replay.simulate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.Unreserve;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.scheduler.port.UserDirectory;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Runs the engine on from a state, on a virtual clock, to see when a job would start. Nothing more
 * is submitted, priorities stay as they are, and each job succeeds just as its time limit is
 * reached.
 */
public final class Projection {
  /** The state is copied, and the answer is wanted while someone waits for it. */
  private static final int MAX_JOBS = 250_000;

  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final State state;
  private final VirtualPorts world;
  private final Queue<Report> reports = new ArrayDeque<>();
  private final Engine engine;

  private Projection(State source, Timestamp now) {
    state = StateCodec.copy(source.cut());
    world = new VirtualPorts(now.plus(state.clockOffset()), record -> {});
    engine =
        new Engine(
            state,
            configOf(source),
            world.with(
                new Executor(),
                new InstantScripts(),
                job -> repeatPriority(job, source),
                UserDirectory.NUMERIC));
  }

  /** {@link Timestamp#NEVER} if it would not start, or if that is too much work to find out. */
  public static Timestamp startOf(State state, JobId id, Timestamp now) {
    return isPossible(state) ? new Projection(state, now).runUntilStartOf(id) : Timestamp.NEVER;
  }

  public static Timestamp startWithoutReservations(State state, JobId id, Timestamp now) {
    if (!isPossible(state)) {
      return Timestamp.NEVER;
    }
    Projection projection = new Projection(state, now);
    for (String name : state.reservations().keySet()) {
      projection.engine.execute(
          new Unreserve(new Caller(0, true), name), new CompletableFuture<>());
    }
    return projection.runUntilStartOf(id);
  }

  /** An imported history has no configuration to go by. */
  private static boolean isPossible(State state) {
    return !state.configuration().queues().isEmpty() && state.jobs().size() <= MAX_JOBS;
  }

  private static Config configOf(State state) {
    ObjectNode document = Simulator.withoutSiteCode(Json.parse(state.configuration().json()));
    document
        .withObjectProperty("job-manager")
        .put("inactive-age-limit", "inf")
        .remove("stop-queues-on-restart");
    document.putObject("priority").put("type", "command").putArray("command").add("as they are");
    return Config.recorded(document, state.resources().inventory());
  }

  private Timestamp runUntilStartOf(JobId id) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (System.nanoTime() - deadline < 0) {
      engine.step();
      engine.committed(world.lastSeq());
      Job job = state.jobs().find(id);
      if (job == null || !job.state().isPending()) {
        return job == null
            ? Timestamp.NEVER
            : Objects.requireNonNullElse(job.entered(JobState.RUN), Timestamp.NEVER);
      }
      while (!reports.isEmpty()) {
        engine.report(reports.remove());
      }
      Optional<Duration> idle = engine.idleTime();
      if (idle.isEmpty()) {
        break;
      }
      world.jumpTo(world.wall().plus(idle.get()));
    }
    return Timestamp.NEVER;
  }

  private final class Executor implements JobExecutor {
    @Override
    public void start(Job job) {
      reports.add(new Report.Started(job.id()));
    }

    @Override
    public void terminate(Job job) {
      reports.add(new Report.Ended(job.id(), OptionalInt.of(WaitStatus.FAILED)));
    }

    @Override
    public void confirm(Job job) {
      boolean isOver = !job.dated(job.expiration()).isAfter(world.wall());
      reports.add(
          isOver ? new Report.Ended(job.id(), OptionalInt.of(0)) : new Report.StillThere(job.id()));
    }

    @Override
    public void suspend(Job job) {
      reports.add(
          new Report.Suspended(job.id(), requireNonNull(job.interruption().request()).actAt(), ""));
    }

    @Override
    public void signal(Job job, int signal) {}

    @Override
    public void resume(Job job) {}

    @Override
    public void forget(Job job) {}
  }

  private void repeatPriority(Job job, State source) {
    Job known = source.jobs().find(job.id());
    reports.add(
        new Report.Priority(
            job.id(), known == null ? job.urgency() : known.priority().orElse(job.urgency())));
  }

  /** Scripts that are under way end at once. */
  private final class InstantScripts implements ScriptRunner {
    @Override
    public void killScript(Job job, SiteScript script) {}

    @Override
    public void signalHousekeeping(Job job, IdSet ranks, int signal) {}

    @Override
    public void runScript(Job job, SiteScript script) {
      reports.add(new Report.ScriptEnded(job.id(), script, 0, ""));
    }

    @Override
    public void runHousekeeping(Job job, IdSet ranks) {
      reports.add(new Report.Housekept(job.id(), ranks, ""));
    }
  }
}
