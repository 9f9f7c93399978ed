package dev.daybook.scheduler;

import dev.daybook.scheduler.command.Admission;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.Context;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Agenda;
import dev.daybook.scheduler.core.Gate;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.core.Timeline;
import dev.daybook.scheduler.depend.Dependencies;
import dev.daybook.scheduler.dispatch.Dispatcher;
import dev.daybook.scheduler.execution.Cleanup;
import dev.daybook.scheduler.execution.InstanceLifetime;
import dev.daybook.scheduler.execution.Launcher;
import dev.daybook.scheduler.execution.NodeFailures;
import dev.daybook.scheduler.execution.Scripts;
import dev.daybook.scheduler.execution.SimulatedExecutor;
import dev.daybook.scheduler.execution.TimeLimits;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.plan.Forecast;
import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.scheduler.preempt.Evictions;
import dev.daybook.scheduler.preempt.Suspensions;
import dev.daybook.scheduler.priority.Multifactor;
import dev.daybook.scheduler.priority.Prioritizer;
import dev.daybook.scheduler.priority.Recalculation;
import dev.daybook.scheduler.priority.ShareTree;
import dev.daybook.scheduler.purge.Purger;
import dev.daybook.scheduler.schedule.Allocator;
import dev.daybook.scheduler.schedule.Unsatisfiable;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The core: commands go in, and events and replies come out. It has no thread, clock or file of its
 * own, so the daemon, the tests and the simulators all run this same code. One thread calls it, in
 * a loop: {@link #execute} and {@link #report} what has arrived, {@link #step}, {@link #committed}.
 */
public final class Engine {
  private final Gate gate = new Gate();
  private final State state;
  private final Timeline timeline;
  private final Ledger ledger;
  private final Context context;
  private final Agenda<Report> reports;
  private final Allocator allocator;

  /** In the order in which they work: what ends jobs, what readies them, what starts them. */
  private final List<Manager> managers;

  /** Takes over a rebuilt state, and posts the events of a restart. */
  public Engine(State state, Config config, Ports ports) {
    this.state = state;
    this.timeline = new Timeline(ports.clock(), state.time());
    this.ledger = new Ledger(state, ports.log(), gate, ports.owner());
    this.reports = new Agenda<>(ledger);
    ledger.begin(timeline.now());
    Restart.post(ledger, config, ports.clock().lastAlive());

    Feasibility feasibility = new Feasibility(state, config);
    Scripts scripts = new Scripts(ledger, config.dispatch(), ports.plugins());
    Launcher launcher = new Launcher(ledger, ports.executor(), scripts);
    TimeLimits timeLimits = new TimeLimits(ledger);
    Evictions evictions = new Evictions(ledger, config, launcher);
    Dependencies dependencies = new Dependencies(ledger);
    Purger purger = new Purger(ledger, config.purge(), dependencies);
    ShareTree shares = new ShareTree(config.priority(), ports.plugins());
    Multifactor multifactor = new Multifactor(ledger, config, shares);
    Prioritizer prioritizer =
        new Prioritizer(ledger, config.priority().type(), multifactor, ports.plugins());
    Forecast forecast = new Forecast(ledger, config);
    Suspensions suspensions = new Suspensions(ledger, forecast);
    Dispatcher dispatcher =
        new Dispatcher(ledger, config.dispatch(), ports.plugins(), forecast, evictions, scripts);
    this.context =
        new Context(
            ledger,
            config,
            new Admission(state, config, feasibility, shares),
            prioritizer,
            launcher,
            timeLimits,
            purger,
            multifactor,
            dispatcher,
            evictions,
            scripts);
    this.allocator = new Allocator(ledger, config, feasibility, forecast, suspensions, dispatcher);
    this.managers =
        List.of(
            feasibility,
            launcher,
            new NodeFailures(ledger, config),
            new InstanceLifetime(ledger, config),
            timeLimits,
            new SimulatedExecutor(ledger, scripts),
            evictions,
            scripts,
            new Unsatisfiable(ledger, feasibility),
            new Cleanup(ledger, scripts),
            dependencies,
            purger,
            prioritizer,
            new Recalculation(ledger, config.priority(), multifactor, prioritizer),
            forecast,
            suspensions,
            dispatcher,
            allocator);

    managers.forEach(ledger::addFollower);
    for (Job job : state.jobs()) {
      for (Manager manager : managers) {
        manager.recover(job);
      }
    }
    ledger.commit();
  }

  /**
   * Runs a command. The future completes on this thread, within {@link #committed}, once all that
   * the reply rests on is durable. That holds for refusals and for queries too.
   */
  public <R> void execute(Command<R> command, CompletableFuture<R> reply) {
    beginRecord();
    decide(command, reply);
    ledger.commit();
  }

  /**
   * The same for a submission. Those that come in a row share one record, and with it their time
   * and the bytes of their jobspec. The next step or other command writes it.
   */
  public <R> void submit(Command<R> submission, CompletableFuture<R> reply) {
    if (ledger.events() == 0 || ledger.isFull()) {
      beginRecord();
    }
    decide(submission, reply);
  }

  private void beginRecord() {
    ledger.commit();
    ledger.begin(timeline.now());
  }

  private <R> void decide(Command<R> command, CompletableFuture<R> reply) {
    int earlierEvents = ledger.events();
    try {
      R result = command.execute(context);
      ledger.afterCommit(() -> reply.complete(result));
    } catch (Rejection | FormatException refusal) {
      if (ledger.events() != earlierEvents) {
        throw new IllegalStateException(command.getClass() + " refused after posting", refusal);
      }
      ledger.afterCommit(() -> reply.completeExceptionally(refusal));
    }
  }

  /** Marks a clean stop, so that a post-mortem can tell it from a crash. Jobs go on running. */
  public void shutDown() {
    beginRecord();
    work(() -> ledger.post(new ClusterEvent.Shutdown()));
  }

  /** Tells a manager of every event from now on. It is given no work. */
  public void follow(Manager follower) {
    ledger.addFollower(follower);
  }

  /** The same, for one that has effects to hold at the gate. */
  public void follow(Function<Ledger, Manager> follower) {
    follow(follower.apply(ledger));
  }

  /** Tells a listener how long each step of a scheduling pass takes. */
  public void timePasses(Consumer<Duration> listener) {
    allocator.timeWith(timeline::now, listener);
  }

  /** Takes a report. A later step records it, when the journal has room. */
  public void report(Report report) {
    reports.add(report);
  }

  /** Does a bounded amount of the work that is due. */
  public void step() {
    beginRecord();
    boolean caughtUp =
        work(
            () -> {
              timeline
                  .stepFrom(state.clockOffset())
                  .ifPresent(offset -> ledger.post(new ClusterEvent.ClockStep(offset)));
              reports.drain(this::record);
            });
    // A backlog holds up those after it, so no job starts while priorities are half assigned.
    for (Manager manager : managers) {
      if (caughtUp && !manager.due().isAfter(ledger.now())) {
        caughtUp = work(manager::work);
      }
    }
  }

  /** How long until a step has something to do, if nothing else happens. Empty for never. */
  public Optional<Duration> idleTime() {
    Timestamp due = reports.due();
    for (Manager manager : managers) {
      due = Timestamp.min(due, manager.due());
    }
    if (due.equals(Timestamp.NEVER) || ledger.room() == Log.Room.NONE) {
      return Optional.empty();
    }
    Timestamp now = timeline.now();
    return Optional.of(now.until(Timestamp.max(now, due)));
  }

  /** The log is durable up to a record: sends the replies and effects that waited for it. */
  public void committed(long seq) {
    gate.open(seq);
  }

  /** How many replies and effects wait for the log. Whoever feeds the engine keeps this bounded. */
  public int waiting() {
    return gate.size();
  }

  /** Writes one record. False if there was more to do than it held, or no room for it. */
  private boolean work(Runnable work) {
    if (ledger.room() == Log.Room.NONE) {
      return false;
    }
    work.run();
    boolean full = ledger.isFull();
    ledger.commit();
    return !full;
  }

  private void record(Report report) {
    Job job = state.jobs().find(report.id());
    if (job != null) {
      report.record(context, job);
    } else {
      report.recordWithoutJob(context);
    }
  }
}
