package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.dispatch.Dispatcher;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.plan.Forecast;
import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.preempt.Suspensions;
import dev.daybook.scheduler.rules.RunningQuotas;
import dev.daybook.scheduler.rules.StartRules;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs passes over the queue, and starts a new one whenever the last one's answers may be wrong.
 */
public final class Allocator implements Manager {
  private final Ledger ledger;
  private final Config config;
  private final Forecast forecast;
  private final Suspensions suspensions;
  private final Dispatcher dispatcher;
  private final PendingJobs pending = new PendingJobs();
  private final Bookings bookings;
  private final StartRules rules;

  /** When a paused array may be tried again. */
  private final Deadlines<Timestamp> lifts;

  private final Pass.Tools tools;

  private @Nullable Pass pass;
  private long forecastSeen;
  private Supplier<Timestamp> stopwatch = () -> Timestamp.EPOCH;
  private Consumer<Duration> onStep = took -> {};

  public Allocator(
      Ledger ledger,
      Config config,
      Feasibility feasibility,
      Forecast forecast,
      Suspensions suspensions,
      Dispatcher dispatcher) {
    this.ledger = ledger;
    this.config = config;
    this.suspensions = suspensions;
    this.dispatcher = dispatcher;
    this.forecast = forecast;
    this.bookings = new Bookings(ledger, forecast.plan());
    this.lifts = new Deadlines<>(ledger);
    this.rules = new StartRules(ledger.state(), config, feasibility, time -> lifts.set(time, time));
    Starter starter =
        new Starter(ledger, config, forecast.plan(), rules.limits(), suspensions, dispatcher);
    this.tools =
        new Pass.Tools(
            ledger, config, rules, pending, forecast.plan(), bookings, starter, dispatcher);
    dispatcher.whenReady(this::enqueue);
  }

  public void timeWith(Supplier<Timestamp> clock, Consumer<Duration> listener) {
    stopwatch = clock;
    onStep = listener;
  }

  @Override
  public void recover(Job job) {
    rules.recover(job);
    if (job.state() == JobState.SCHED) {
      bookings.doubt(job);
      enqueue(job);
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    rules.onJob(before, after, event);
    boolean mayMove =
        switch (event.type()) {
          case PRIORITY, DISPATCH, DISPATCH_REJECT -> true;
          default -> before.state() != after.state();
        };
    if (!mayMove) {
      return;
    }
    if (before.state() == JobState.SCHED
        && pending.remove(before, new QueuePosition(before, config))) {
      // A new priority alone takes no promise away; the pass does, if another job goes ahead.
      if (event.type() != JobEventType.PRIORITY) {
        bookings.withdraw(before.id());
      }
      if (RunningQuotas.charged(after) == null) {
        reconsider(new QueuePosition(before, config));
      }
    }
    enqueue(after);
  }

  private void enqueue(Job job) {
    if (tools.isWaiting(job)) {
      QueuePosition place = new QueuePosition(job, config);
      pending.add(job, place);
      reconsider(place);
    }
  }

  private void reconsider(QueuePosition place) {
    if (pass != null && pass.isUnaffectedBy(place)) {
      pass.offer(place);
    } else {
      pass = null;
    }
  }

  @Override
  public Timestamp due() {
    boolean hasWork =
        pass == null
            || (!pass.isFinished() && !dispatcher.isWindowFull())
            || forecastSeen != forecast.changes();
    // On a full disk nothing starts: what room is left is for the ends of the jobs that run.
    Timestamp due = hasWork ? NOW : lifts.earliest();
    return due.equals(Timestamp.NEVER) || ledger.room() == Log.Room.PLENTY ? due : Timestamp.NEVER;
  }

  @Override
  public void work() {
    Timestamp began = stopwatch.get();
    lifts.drain(ledger.now(), time -> forecast.noteChange());
    if (pass == null || forecastSeen != forecast.changes()) {
      suspensions.beginPass();
      pass = new Pass(tools);
      forecastSeen = forecast.changes();
    }
    pass.advance();
    suspensions.resume(dispatcher::isOpen);
    bookings.publish();
    onStep.accept(began.until(stopwatch.get()));
  }
}
