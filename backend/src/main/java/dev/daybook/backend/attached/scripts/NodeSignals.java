package dev.daybook.backend.attached.scripts;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.scheduler.command.Report;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.PreemptMode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Signals, suspends and resumes jobs that Flux runs, and keeps job-exec's time limits in step. A
 * signal is an event that no shell acknowledges, so a STOP or CONT is sent until each node has been
 * seen to obey it. Any thread may call it.
 */
public final class NodeSignals implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeSignals.class);

  /** Less than the scheduler waits, so that it hears which node was at fault. */
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(8);

  private static final Duration CONT_PATIENCE = Duration.ofMinutes(10);
  private static final Duration KILL_PATIENCE = Duration.ofSeconds(1);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(25);
  private static final int MIN_LOOKS = 20;

  private final JobControl control;
  private final Supplier<Optional<String>> imp;
  private final Consumer<Report> reports;
  private final LongSupplier nanoTime;
  private final ConfinedThread loop = new ConfinedThread("node-signals");
  private final Rexec rexec;
  private final Map<JobId, SignalDelivery> deliveries = new HashMap<>();

  /**
   * @param imp the path of flux-imp, through which the processes of guests are signalled
   */
  public NodeSignals(Broker broker, Supplier<Optional<String>> imp, Consumer<Report> reports) {
    this(broker, imp, reports, System::nanoTime);
  }

  NodeSignals(
      Broker broker,
      Supplier<Optional<String>> imp,
      Consumer<Report> reports,
      LongSupplier nanoTime) {
    this.imp = imp;
    this.control = new JobControl(broker, reports);
    this.reports = reports;
    this.nanoTime = nanoTime;
    this.rexec = new Rexec(broker, loop);
  }

  /** Sent once, as Flux does. A CONT is dropped if another job may have, or get, its cores. */
  public void signal(Job job, int signal) {
    if (signal == SuspensionSignal.KILL.number && mayBeStopped(job)) {
      loop.run(() -> kill(job));
    } else if (signal != SuspensionSignal.CONT.number || !mayBeStopped(job)) {
      loop.run(() -> control.signal(job, signal));
    }
  }

  /**
   * Stops a job's tasks, and reports the outcome. After a failure, the tasks that did stop go on.
   */
  public void suspend(Job job) {
    loop.run(
        () -> {
          control.setExpiration(job, Timestamp.NEVER);
          deliver(job, SuspensionSignal.STOP, STOP_PATIENCE);
        });
  }

  /** Lets a job's tasks go on, and checks that they have. */
  public void resume(Job job) {
    loop.run(() -> deliver(job, SuspensionSignal.CONT, CONT_PATIENCE));
    if (!awaitsNewExpiration(job)) {
      expire(job);
    }
  }

  /**
   * Goes with the exception that makes job-exec end a job, whose TERM a stopped task would not
   * heed. A suspended job is killed at once; one that was being suspended has its grace time.
   */
  public void terminate(Job job) {
    if (job.isSuspended()) {
      loop.run(() -> kill(job));
    } else if (mayBeStopped(job)) {
      loop.run(() -> deliver(job, SuspensionSignal.CONT, CONT_PATIENCE));
    }
  }

  /**
   * Gives job-exec a job's time limit, which is none while it is stopped. Call it when the
   * expiration changes, and for each job that is found again after a restart.
   */
  public void expire(Job job) {
    loop.run(
        () -> control.setExpiration(job, mayBeStopped(job) ? Timestamp.NEVER : job.expiration()));
  }

  /** Leaves the jobs as they are. */
  @Override
  public void close() {
    loop.close();
  }

  private static boolean mayBeStopped(Job job) {
    JobEvent.Preempt request = job.interruption().request();
    return job.isSuspended() || (request != null && request.mode() == PreemptMode.SUSPEND);
  }

  /** Just after {@code resume} it has its old one, which may have passed while it was stopped. */
  private static boolean awaitsNewExpiration(Job job) {
    List<Job.Logged> eventlog = job.eventlog();
    Job.Logged last = eventlog.get(eventlog.size() - 1);
    return last.event() == JobEvent.Plain.RESUME
        && last.time().equals(job.interruption().resumedAt());
  }

  /** Takes the place of whatever was being delivered to the job. */
  private void deliver(Job job, SuspensionSignal signal, Duration patience) {
    SignalDelivery delivery = new SignalDelivery(job, signal, deliveries.get(job.id()));
    deliveries.put(job.id(), delivery);
    control.signal(job, signal.number);
    look(delivery, delivery.takeDue());
    Duration longestPause = patience.dividedBy(MIN_LOOKS);
    repeat(delivery, FIRST_PAUSE, longestPause, nanoTime.getAsLong() + patience.toNanos());
  }

  private void repeat(
      SignalDelivery delivery, Duration pause, Duration longestPause, long deadlineNanos) {
    loop.after(
        pause,
        () -> {
          if (!isCurrent(delivery)) {
            return;
          }
          if (nanoTime.getAsLong() - deadlineNanos >= 0) {
            giveUp(delivery);
            return;
          }
          int[] due = delivery.takeDue();
          if (due.length > 0) {
            control.signal(delivery.job, delivery.signal.number);
            look(delivery, due);
          }
          Duration next = Collections.min(List.of(pause.multipliedBy(2), longestPause));
          repeat(delivery, next, longestPause, deadlineNanos);
        });
  }

  private void look(SignalDelivery delivery, int[] ranks) {
    RemoteCommand command = RemoteCommand.tasks(delivery.signal, delivery.job.id(), imp.get());
    boolean idleIsExcused = delivery.excusesIdleRanks();
    for (int rank : ranks) {
      rexec.run(
          rank,
          command,
          outcome -> {
            delivery.busy.clear(rank);
            if (isCurrent(delivery)) {
              delivery.seen(rank, outcome, idleIsExcused);
              if (delivery.isConfirmed()) {
                confirm(delivery);
              } else if (outcome.isRankLost() && delivery.signal == SuspensionSignal.STOP) {
                giveUp(delivery);
              }
            }
          });
    }
  }

  private boolean isCurrent(SignalDelivery delivery) {
    return delivery.equals(deliveries.get(delivery.job.id()));
  }

  private void confirm(SignalDelivery delivery) {
    deliveries.remove(delivery.job.id());
    if (delivery.signal == SuspensionSignal.STOP) {
      // Again, since job-exec may have been given the job, with its limit, only meanwhile.
      control.setExpiration(delivery.job, Timestamp.NEVER);
      answer(delivery.job, "");
    }
  }

  private void giveUp(SignalDelivery delivery) {
    Job job = delivery.job;
    if (delivery.signal == SuspensionSignal.STOP) {
      deliver(job, SuspensionSignal.CONT, CONT_PATIENCE);
      answer(job, delivery.problem());
    } else {
      deliveries.remove(job.id());
      LOG.warn("Job {} may not have resumed: {}", job.id().f58Plain(), delivery.problem());
    }
  }

  private void answer(Job job, String problem) {
    Timestamp actAt = requireNonNull(job.interruption().request()).actAt();
    reports.accept(new Report.Suspended(job.id(), actAt, problem));
  }

  /**
   * The nodes go first: once the tasks are dead, nothing leads to the processes outside their
   * groups, which would stay stopped for ever.
   */
  private void kill(Job job) {
    deliveries.remove(job.id());
    BitSet unanswered = job.resources().ranks().toBitSet();
    Runnable finish =
        () -> {
          unanswered.clear();
          control.signal(job, SuspensionSignal.KILL.number);
        };
    RemoteCommand command = RemoteCommand.tasks(SuspensionSignal.KILL, job.id(), imp.get());
    for (int rank : unanswered.stream().toArray()) {
      rexec.run(
          rank,
          command,
          outcome -> {
            boolean awaited = unanswered.get(rank);
            unanswered.clear(rank);
            if (awaited && unanswered.isEmpty()) {
              finish.run();
            }
          });
    }
    loop.after(
        KILL_PATIENCE,
        () -> {
          if (!unanswered.isEmpty()) {
            finish.run();
          }
        });
  }
}
