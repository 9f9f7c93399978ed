package dev.daybook.scheduler.purge;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.PurgeLimits;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.depend.Dependencies;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Purges inactive jobs, those that ended first going first. */
public final class Purger implements Manager {
  /** Jobs past the age limit are gathered for this long, to go in one record. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private record Ended(long micros, long id) implements Comparable<Ended> {
    Ended(Job job) {
      this(requireNonNull(job.entered(JobState.INACTIVE)).micros(), job.id().value());
    }

    Timestamp time() {
      return new Timestamp(micros);
    }

    @Override
    public int compareTo(Ended other) {
      return micros != other.micros
          ? Long.compare(micros, other.micros)
          : Long.compareUnsigned(id, other.id);
    }
  }

  private final Ledger ledger;
  private final PurgeLimits limits;
  private final AgeCutoffs ages;
  private final Dependencies dependencies;
  private final NavigableSet<Ended> inactive = new TreeSet<>();

  public Purger(Ledger ledger, PurgeLimits limits, AgeCutoffs ages, Dependencies dependencies) {
    this.ages = ages;
    this.ledger = ledger;
    this.limits = limits;
    this.dependencies = dependencies;
  }

  @Override
  public void recover(Job job) {
    if (job.state() == JobState.INACTIVE && !isHousekept(job.id()) && !standsForAnActiveJob(job)) {
      inactive.add(new Ended(job));
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.CLEAN) {
      recover(after);
      recoverEarlierAttempts(after);
    } else if (event.type() == JobEventType.PURGE) {
      inactive.remove(new Ended(after));
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event instanceof ClusterEvent.HousekeepingChange change) {
      Optional.ofNullable(ledger.state().jobs().find(change.job())).ifPresent(this::recover);
    }
  }

  private void recoverEarlierAttempts(Job last) {
    Jobs jobs = ledger.state().jobs();
    for (Job job = jobs.find(last.firstId());
        job != null && job.successor() != null && last.successor() == null;
        job = jobs.find(job.successor())) {
      recover(job);
    }
  }

  /** Whether a job was requeued and its replacement is active. Its user still uses the old id. */
  private boolean standsForAnActiveJob(Job job) {
    return ledger.state().latestAttempt(job).state().isActive();
  }

  private boolean isHousekept(JobId id) {
    return ledger.state().housekeeping().containsKey(id);
  }

  @Override
  public Timestamp due() {
    // On a full disk, what room is left is for the ends of the jobs that run.
    if (inactive.isEmpty() || ledger.room() != Log.Room.PLENTY) {
      return Timestamp.NEVER;
    }
    if (inactive.size() > limits.count()) {
      return NOW;
    }
    return limits.age() == null
        ? Timestamp.NEVER
        : Timestamp.max(
            ages.doubtedUntil(),
            ages.reachedAt(inactive.first().time(), limits.age()).plus(PATIENCE));
  }

  @Override
  public void work() {
    purge(ages.areDoubted() ? new PurgeLimits(limits.count(), null) : limits, Ledger.BATCH_EVENTS);
  }

  /** Purges jobs beyond some limits, up to a number of them, and says how many. */
  public int purge(PurgeLimits beyond, int most) {
    List<JobId> chosen = beyond(beyond).limit(most).toList();
    chosen.forEach(id -> ledger.post(id, JobEvent.Plain.PURGE));
    return chosen.size();
  }

  /** The jobs that are beyond some limits, and free to go. */
  public Stream<JobId> beyond(PurgeLimits beyond) {
    Duration age = beyond.age();
    long[] surplus = {inactive.size() - beyond.count()};
    return inactive.stream()
        .takeWhile(
            ended ->
                surplus[0]-- > 0
                    || (age != null && !ages.reachedAt(ended.time(), age).isAfter(ledger.now())))
        .map(ended -> new JobId(ended.id))
        .filter(this::mayGo);
  }

  /**
   * A job stays until its dependents have been told how it ended, its housekeeping is over, and any
   * job that replaces it has ended.
   */
  public boolean mayGo(JobId id) {
    return !dependencies.isAwaited(id)
        && !isHousekept(id)
        && !standsForAnActiveJob(ledger.state().job(id));
  }
}
