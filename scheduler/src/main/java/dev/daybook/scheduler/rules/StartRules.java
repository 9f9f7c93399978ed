package dev.daybook.scheduler.rules;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.match.Fit;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every rule that a job must pass to start, in the order in which they are asked. */
public final class StartRules implements Manager {
  private final StateView state;
  private final Config config;
  private final Feasibility feasibility;
  private final RunningQuotas limits;
  private final ArrayPauses arrays;
  private final ArrayThrottles throttles = new ArrayThrottles();

  /**
   * @param onLift is told of each instant at which a job may pass a rule with no event of its own
   */
  public StartRules(
      StateView state, Config config, Feasibility feasibility, Consumer<Timestamp> onLift) {
    this.state = state;
    this.config = config;
    this.feasibility = feasibility;
    this.limits = new RunningQuotas(config);
    this.arrays = new ArrayPauses(state, new Backoff(config.dispatch().maxBackoff()), onLift);
  }

  public RunningQuotas limits() {
    return limits;
  }

  public ArrayThrottles throttles() {
    return throttles;
  }

  @Override
  public void recover(Job job) {
    limits.count(job, +1);
    throttles.count(job);
    if (config.dispatch().hook() != null) {
      arrays.recover(job);
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if ((RunningQuotas.charged(before) == null) != (RunningQuotas.charged(after) == null)) {
      limits.count(before, -1);
      limits.count(after, +1);
      throttles.count(after);
    }
    if (config.dispatch().hook() != null) {
      arrays.onJob(before, after, event);
    }
  }

  /** What keeps a job out of the queue altogether, if anything does. It depends on no other job. */
  public static @Nullable Obstacle ownObstacleOf(Job job, Timestamp now) {
    if (job.isHeld()) {
      return Obstacle.HELD;
    }
    if (job.hold() != null) {
      return job.hold().victims().isEmpty() ? Obstacle.AWAITING_HOOK : Obstacle.AWAITING_VICTIMS;
    }
    return job.refusal() != null && job.refusal().retryAt().isAfter(now) ? Obstacle.REFUSED : null;
  }

  public Ruling of(Job job, Timestamp now) {
    Obstacle obstacle = barOf(job, now);
    if (obstacle != null) {
      return new Ruling.Barred(obstacle);
    }
    if (!(feasibility.of(new Feasibility.Question(job)) instanceof Fit.Possible possible)) {
      return new Ruling.Barred(Obstacle.NEVER_FITS);
    }
    Demand demand = possible.demand();
    if (limits.breachAnywhere(job, demand) != null) {
      return new Ruling.Barred(Obstacle.OVER_QUOTA);
    }
    if (!feasibility.fitsOnNodesThatAreUp(demand)) {
      return new Ruling.Barred(Obstacle.NODES_NOT_UP);
    }
    return limits.allowsAnyPlace(job, demand)
        ? new Ruling.MayWait(demand)
        : new Ruling.MayOnlyTry(demand);
  }

  private @Nullable Obstacle barOf(Job job, Timestamp now) {
    Obstacle own = ownObstacleOf(job, now);
    if (own != null) {
      return own;
    }
    if (config.stopOf(job.queue(), state) != null) {
      return Obstacle.QUEUE_STOPPED;
    }
    // A history that was imported has no configuration, and so may have any queue.
    if (!config.queues().containsKey(job.queue()) && !state.configuration().queues().isEmpty()) {
      return Obstacle.QUEUE_UNKNOWN;
    }
    if (!state.endOfInstance().isAfter(now)) {
      return Obstacle.INSTANCE_EXPIRED;
    }
    if (arrays.pausedUntil(job).isAfter(now)) {
      return Obstacle.ARRAY_PAUSED;
    }
    return throttles.isFull(job) ? Obstacle.ARRAY_THROTTLED : null;
  }

  /** When the answer for a job may next change with no event, or {@link Timestamp#NEVER}. */
  public Timestamp nextChange(Job job, Timestamp now) {
    return Stream.of(arrays.pausedUntil(job), job.refusal() == null ? now : job.refusal().retryAt())
        .filter(time -> time.isAfter(now))
        .reduce(Timestamp.NEVER, Timestamp::min);
  }
}
