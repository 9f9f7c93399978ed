package dev.daybook.scheduler.plan;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Keeps the plan in step with the jobs that hold resources and with the maintenance windows. */
public final class Forecast implements Manager {
  /** A job in CLEANUP is about to go. After this long it is stuck, and is no longer counted on. */
  private static final Duration STUCK_AFTER = Duration.ofSeconds(30);

  private final Ledger ledger;
  private final Plan plan;
  private final Map<JobId, Span> held = new HashMap<>();
  private final Map<String, Span> windows = new HashMap<>();
  private final Deadlines<JobId> cleanups;
  private final Deadlines<String> windowEnds;
  private long changes;

  public Forecast(Ledger ledger) {
    this.ledger = ledger;
    this.plan = new Plan(ledger.state().resources());
    this.cleanups = new Deadlines<>(ledger);
    this.windowEnds = new Deadlines<>(ledger);
    ledger.state().reservations().values().forEach(this::addWindow);
  }

  public Plan plan() {
    return plan;
  }

  /** Goes up whenever room is made, or an end moves. A new allocation is neither. */
  public long changes() {
    return changes;
  }

  @Override
  public void recover(Job job) {
    if (job.holdsResources()) {
      hold(job, expectedEnd(job));
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (before.holdsResources()
        && (!after.holdsResources() || !expectedEnd(before).equals(expectedEnd(after)))) {
      release(after.id());
      recover(after);
    } else if (!before.holdsResources()) {
      recover(after);
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event.type() == ClusterEventType.RESERVATION_ADD) {
      addWindow((ClusterEvent.Reservation) event);
    } else if (event.type() == ClusterEventType.RESERVATION_DELETE) {
      String name = ((ClusterEvent.ReservationDelete) event).name();
      plan.remove(requireNonNull(windows.remove(name)));
      windowEnds.clear(name);
    }
    changes++;
  }

  @Override
  public Timestamp due() {
    return Timestamp.min(cleanups.earliest(), windowEnds.earliest());
  }

  @Override
  public void work() {
    windowEnds.drain(
        ledger.now(),
        name -> ledger.post(new ClusterEvent.ReservationDelete(name, "ended", ledger.owner())));
    cleanups.drain(
        ledger.now(),
        id -> {
          release(id);
          hold(ledger.state().job(id), Timestamp.NEVER);
        });
  }

  private void hold(Job job, Timestamp until) {
    Span span = Span.held(ledger.state().resources(), job, until);
    held.put(job.id(), span);
    plan.add(span);
    if (job.state() == JobState.CLEANUP) {
      cleanups.set(job.id(), until.plus(STUCK_AFTER));
    }
  }

  private void release(JobId id) {
    plan.remove(requireNonNull(held.remove(id)));
    cleanups.clear(id);
    changes++;
  }

  private void addWindow(ClusterEvent.Reservation reservation) {
    Span span = Span.window(ledger.state().resources(), reservation);
    windows.put(reservation.name(), span);
    plan.add(span);
    windowEnds.set(reservation.name(), reservation.end());
  }

  private static Timestamp expectedEnd(Job job) {
    return Objects.requireNonNullElse(
        job.entered(JobState.CLEANUP), Timestamp.min(job.expiration(), Span.SOME_DAY));
  }
}
