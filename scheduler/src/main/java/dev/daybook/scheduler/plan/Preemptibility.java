package dev.daybook.scheduler.plan;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.PreemptConfig;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.PreemptMode;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.Capacity;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a span gives up to jobs of a higher tier, and from when.
 *
 * @param keepsGpus and its memory, unless that is swapped out: it is only suspended
 */
public record Preemptibility(int tier, Timestamp from, boolean keepsGpus, boolean keepsMemory) {
  /** The type of the exception that says that a job could not be suspended. */
  public static final String FAILED_SUSPENSION = "suspend";

  /** Null if no job could displace this one. */
  static @Nullable Preemptibility of(Job job, Config config) {
    PreemptConfig queue = config.queue(job.queue()).preempt();
    if (queue.tier() >= config.highestTier() || !job.holdsResources() || job.isSuspended()) {
      return null;
    }
    if (job.state() == JobState.CLEANUP) {
      return new Preemptibility(queue.tier(), Timestamp.EPOCH, false, false);
    }
    Duration after = job.jobspec().preemptibleAfter();
    PreemptMode mode =
        job.interruption().request() != null ? job.interruption().request().mode() : queue.mode();
    if (job.started() == null || (mode == null && after == null)) {
      return null;
    }
    Timestamp from =
        mode != null
            ? Timestamp.EPOCH
            : requireNonNull(job.entered(JobState.RUN)).plus(requireNonNull(after));
    boolean suspends = mode == PreemptMode.SUSPEND;
    if (suspends && job.interruption().request() == null && hasResistedSuspension(job)) {
      return null;
    }
    return new Preemptibility(
        queue.tier(), from, suspends, suspends && !config.scheduler().assumeSwap());
  }

  /** Trying again would only stall it and its preemptor again. */
  private static boolean hasResistedSuspension(Job job) {
    return job.wasInterrupted()
        && job.eventlog().stream()
            .anyMatch(
                logged ->
                    logged.event() instanceof JobEvent.Raised raised
                        && raised.exceptionType().equals(FAILED_SUSPENSION)
                        && raised.userid() != job.userid());
  }

  Capacity kept(Capacity amount) {
    return new Capacity(0, keepsGpus ? amount.gpus() : 0, keepsMemory ? amount.memoryBytes() : 0);
  }
}
