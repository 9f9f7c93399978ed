package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.plan.Forecast;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import org.jspecify.annotations.Nullable;

/**
 * Runs passes over the queue, and starts a new one whenever the last one's answers may be wrong.
 */
public final class Allocator implements Manager {
  private final Ledger ledger;
  private final Forecast forecast;
  private final PendingJobs pending = new PendingJobs();
  private final Bookings bookings;
  private final UserLimits limits;
  private final Pass.Tools tools;

  private @Nullable Pass pass;
  private long forecastSeen;

  public Allocator(Ledger ledger, Config config, Feasibility feasibility, Forecast forecast) {
    this.ledger = ledger;
    this.forecast = forecast;
    this.bookings = new Bookings(ledger, forecast.plan());
    this.limits = new UserLimits(config);
    this.tools =
        new Pass.Tools(ledger, config, feasibility, pending, forecast.plan(), bookings, limits);
  }

  @Override
  public void recover(Job job) {
    if (job.holdsResources()) {
      limits.count(job, +1);
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (before.holdsResources() != after.holdsResources()) {
      limits.count(after.holdsResources() ? after : before, after.holdsResources() ? +1 : -1);
    }
    if (event.type() != JobEventType.PRIORITY
        && PendingJobs.includes(before) == PendingJobs.includes(after)) {
      return;
    }
    if (PendingJobs.includes(before)) {
      pending.remove(before);
      bookings.withdraw(before.id());
      if (!after.holdsResources()) {
        reconsider(new Place(before));
      }
    }
    if (PendingJobs.includes(after)) {
      pending.add(after);
      reconsider(new Place(after));
    }
  }

  private void reconsider(Place place) {
    if (pass != null && pass.isUnaffectedBy(place)) {
      pass.offer(place);
    } else {
      pass = null;
    }
  }

  @Override
  public Timestamp due() {
    boolean hasWork = pass == null || !pass.isFinished() || forecastSeen != forecast.changes();
    // On a full disk nothing starts: what room is left is for the ends of the jobs that run.
    return hasWork && ledger.room() == Log.Room.PLENTY ? NOW : Timestamp.NEVER;
  }

  @Override
  public void work() {
    if (pass == null || forecastSeen != forecast.changes()) {
      pass = new Pass(tools);
      forecastSeen = forecast.changes();
    }
    pass.advance();
    bookings.publish();
  }
}
