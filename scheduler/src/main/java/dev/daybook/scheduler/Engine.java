package dev.daybook.scheduler;

import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.MemoryAllowances;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.EventSource;
import dev.daybook.scheduler.core.Gate;
import dev.daybook.scheduler.core.JournalClock;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.scheduler.priority.ShareTree;
import dev.daybook.scheduler.purge.AgeCutoffs;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.scheduler.query.Query;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The core: commands go in, and events and replies come out. It has no thread, clock or file of its
 * own, so the daemon, the tests and the simulators all run this same code. One thread calls it, in
 * a loop: {@link #execute}, {@link #ask} and {@link #report} what has arrived, {@link #step},
 * {@link #committed}.
 */
public final class Engine {
  private final Gate gate = new Gate();
  private final State state;
  private final JournalClock timeline;
  private final Ledger ledger;
  private final AgeCutoffs ages;
  private final Ports ports;
  private final MemoryAllowances allowances;
  private final WorkQueue<Report> reports;
  private final ExecutionManagers execution;
  private Config config;
  private PolicyManagers policy;

  /** In the order in which they work: what ends jobs, what readies them, what starts them. */
  private List<Manager> managers;

  private @Nullable Consumer<Duration> onPassStep;

  /** Takes over a rebuilt state, and posts the events of a restart. */
  public Engine(State state, Config given, Ports ports) {
    this(state, given, ports, false);
  }

  /**
   * {@code isFromElsewhere} says that the state's last backend launched its jobs somewhere else.
   */
  public Engine(State state, Config given, Ports ports, boolean isFromElsewhere) {
    this.state = state;
    this.config = given.withUserids(ports.users()::userid);
    this.ports = ports;
    this.timeline = new JournalClock(ports.clock(), state);
    this.ledger = new Ledger(state, ports.log(), gate, ports.owner(), config.attached());
    this.reports = new WorkQueue<>(ledger);

    ledger.beginRecord(timeline.now());
    this.ages = new AgeCutoffs(ledger, timeline.doubtedUntil());
    Restart.post(
        ledger,
        config,
        ports.clock().lastAlive(),
        timeline.stepFrom(state.clockOffset()).orElse(state.clockOffset()));
    if (isFromElsewhere) {
      Restart.failJobsOfAnotherHost(ledger, config);
    }
    ports.clock().carryOver(timeline::now);
    this.execution = ExecutionManagers.of(ledger, () -> this.config, ports);
    this.allowances = new MemoryAllowances(ledger, () -> this.config, ports.heapBytes());
    this.policy =
        PolicyManagers.of(
            ledger,
            config,
            new ShareTree(config.priority(), ports.users()),
            ports,
            execution,
            ages,
            allowances);
    this.managers = lineUp(ledger, execution, policy);
    recover(managers);
  }

  private static List<Manager> lineUp(
      Ledger ledger, ExecutionManagers execution, PolicyManagers policy) {
    List<Manager> all = Stream.concat(execution.all().stream(), policy.all().stream()).toList();
    ledger.replaceManagers(all);
    return all;
  }

  private void recover(List<Manager> newManagers) {
    for (Job job : state.jobs()) {
      for (Manager manager : newManagers) {
        manager.recover(job);
      }
    }
    ledger.endRecord();
  }

  /**
   * Goes on under another configuration, between two records. The reply is completed as a command's
   * is, and before any effect of the new configuration.
   *
   * @param force whether it may fail jobs
   * @return false if it is refused
   */
  public boolean reload(Config next, boolean force, CompletableFuture<Config> reply) {
    beginRecord();
    ShareTree shares;
    try {
      if (ledger.room() != Log.Room.PLENTY) {
        throw Ledger.diskFull();
      }
      if (!force) {
        Reconfiguration.requireHarmless(state, config, next);
      }
      shares = new ShareTree(next.priority(), ports.users());
    } catch (Rejection | FormatException refusal) {
      ledger.afterCommit(() -> reply.completeExceptionally(refusal));
      ledger.endRecord();
      return false;
    }
    Reconfiguration.giveUpHolds(ledger);
    ledger.replaceManagers(execution.all());
    config = next.withUserids(ports.users()::userid);
    Reconfiguration.post(ledger, config, true);
    ledger.afterCommit(() -> reply.complete(next));
    policy = PolicyManagers.of(ledger, config, shares, ports, execution, ages, allowances);
    managers = lineUp(ledger, execution, policy);
    if (onPassStep != null) {
      timePasses(onPassStep);
    }
    recover(policy.all());
    return true;
  }

  /**
   * Runs a command. The future completes on this thread, within {@link #committed}, once all that
   * the reply rests on is durable. That holds for a refusal too.
   */
  public <R> void execute(Command<R> command, CompletableFuture<R> reply) {
    beginRecord();
    decide(command, reply);
    ledger.endRecord();
  }

  /**
   * Answers a query, in the way that {@link #execute} replies. A query can have changed nothing, so
   * its failure is only its caller's.
   */
  public <R> void ask(Query<R> query, CompletableFuture<R> reply) {
    beginRecord();
    try {
      R answer = query.answer(new EngineView(policy.context()));
      ledger.afterCommit(() -> reply.complete(answer));
    } catch (RuntimeException failure) {
      ledger.afterCommit(() -> reply.completeExceptionally(failure));
    }
    ledger.endRecord();
  }

  /**
   * Runs a submission. Those that come in a row share one record, and with it their time and the
   * bytes of their jobspec. The next step, query or other command writes it.
   */
  public void submit(Submit submission, CompletableFuture<Job> reply) {
    if (ledger.events() == 0 || ledger.isFull()) {
      beginRecord();
    }
    decide(submission, reply);
  }

  private void beginRecord() {
    ledger.endRecord();
    ledger.beginRecord(timeline.now());
    Optional<Duration> offset = timeline.stepFrom(state.clockOffset());
    // Before any other event, which would be given a wrong date.
    if (offset.isPresent()) {
      work(() -> ledger.post(new ClusterEvent.ClockStep(offset.get())));
    }
  }

  private <R> void decide(Command<R> command, CompletableFuture<R> reply) {
    int earlierEvents = ledger.events();
    try {
      R result = command.execute(policy.context());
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

  /** For those who follow the events from outside. */
  public EventSource events() {
    return ledger;
  }

  /** Tells a listener how long each step of a scheduling pass takes. */
  public void timePasses(Consumer<Duration> listener) {
    onPassStep = listener;
    policy.allocator().timeWith(timeline::now, listener);
  }

  /** Takes a report. A later step records it, when the journal has room. */
  public void report(Report report) {
    reports.add(report);
  }

  /** Does a bounded amount of the work that is due. */
  public void step() {
    beginRecord();
    boolean caughtUp = work(() -> reports.drain(this::record));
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

  /**
   * The same, for a log that another backend may have taken over. What came to wait after a {@link
   * #lastTicket} stays, as the log has not confirmed since then that it is still this engine's.
   */
  public void committed(long seq, long confirmedTicket) {
    gate.open(seq, confirmedTicket);
  }

  /** The number of the last reply or effect that has come to wait for the log. */
  public long lastTicket() {
    return gate.lastTicket();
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
    ledger.endRecord();
    return !full;
  }

  private void record(Report report) {
    Job job = state.jobs().find(report.id());
    if (job != null) {
      report.record(policy.context(), job);
    } else {
      report.recordWithoutJob(policy.context());
    }
  }
}
