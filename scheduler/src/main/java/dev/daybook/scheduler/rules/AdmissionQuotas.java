package dev.daybook.scheduler.rules;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Quota;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Counts the pending and active jobs of each user and bank, and refuses a job that their quotas
 * leave no room for.
 */
public final class AdmissionQuotas implements Manager {
  private static final class Counts {
    long pending;
    long active;
  }

  private final QuotaHolders holders;
  private final Map<QuotaHolder, Counts> counts = new HashMap<>();

  public AdmissionQuotas(Config config) {
    this.holders = new QuotaHolders(config);
  }

  /**
   * Refuses one pending or active job too many.
   *
   * @param before the job's jobspec until now, if it is only being moved
   */
  public void requireRoom(long userid, Jobspec jobspec, @Nullable Jobspec before) {
    for (QuotaHolder holder : holders.of(userid, jobspec)) {
      if (before == null || !holders.of(userid, before).contains(holder)) {
        Counts now = counts.getOrDefault(holder, new Counts());
        requireBelow(holder, Quota.Measure.PENDING_JOBS, now.pending);
        requireBelow(holder, Quota.Measure.ACTIVE_JOBS, now.active);
      }
    }
  }

  private static void requireBelow(QuotaHolder holder, Quota.Measure measure, long count) {
    if (count >= holder.quota().most(measure)) {
      throw Rejection.invalid(
          "the job is over a limit: "
              + holder.describe(measure)
              + ", and has "
              + count
              + "; submit it when there are fewer");
    }
  }

  /** Refuses a job that would be over a quota even with no other running. */
  public void requirePossible(long userid, Jobspec jobspec, Demand demand) {
    for (QuotaHolder holder : holders.of(userid, jobspec)) {
      holder
          .quota()
          .limits()
          .forEach(
              (measure, most) -> {
                boolean fits =
                    switch (measure) {
                      case RUNNING_JOBS -> most > 0;
                      case NODES -> demand.fitsWithin(most);
                      case CORES -> demand.leastGrant().cores() <= most;
                      case GPUS -> demand.leastGrant().gpus() <= most;
                      case PENDING_JOBS, ACTIVE_JOBS -> true;
                    };
                if (!fits) {
                  throw Rejection.invalid("it could never start: " + holder.describe(measure));
                }
              });
    }
  }

  @Override
  public void recover(Job job) {
    count(job, +1);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    switch (event.type()) {
      case SUBMIT -> count(after, +1);
      case INVALIDATE -> count(before, -1);
      case ALLOC, EXCEPTION, JOBSPEC_UPDATE, CLEAN -> {
        count(before, -1);
        count(after, +1);
      }
      default -> {}
    }
  }

  private void count(Job job, int change) {
    if (job.state() != JobState.INACTIVE) {
      for (QuotaHolder holder : holders.of(job)) {
        Counts now = counts.computeIfAbsent(holder, unused -> new Counts());
        now.pending += job.state().isRunning() ? 0 : change;
        now.active += change;
        if (now.active == 0) {
          counts.remove(holder);
        }
      }
    }
  }
}
