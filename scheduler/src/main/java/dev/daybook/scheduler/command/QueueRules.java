package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.Account;
import dev.daybook.scheduler.config.JobtapConfig;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.scheduler.config.QueueLimits;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.jobspec.Request;
import java.time.Duration;

/** Holds a job against its queue's limits (RFC 33), naming the one that it breaks. */
record QueueRules(QueueConfig queue, JobtapConfig jobtap) {
  void checkAccess(Account account) {
    if (!queue.access().admits(account)) {
      throw new Rejection(
          Rejection.Kind.DENIED, "user " + account.name() + " may not submit to " + label());
    }
  }

  void checkDuration(Duration duration) {
    Duration limit = queue.limits().duration();
    if (jobtap.has(JobtapConfig.LIMIT_DURATION)
        && !limit.isZero()
        && (duration.isZero() || duration.compareTo(limit) > 0)) {
      throw Rejection.invalid(
          "the requested duration (%s) exceeds policy limit of %s%s; give a shorter -t"
              .formatted(
                  duration.isZero() ? "unlimited" : Fsd.format(duration),
                  Fsd.format(limit),
                  forQueue()));
    }
  }

  /** Measures a job by the least that it could be given, whole nodes and all. */
  void checkSize(Demand demand) {
    checkSize(demand.leastNodes(), demand.leastGrant().cores(), demand.request().totalGpus());
  }

  /** Measures a job as Flux does, by the counts in its jobspec, which sites set their limits by. */
  void checkSize(Request request) {
    checkSize(request.nodes(), request.totalCores(), request.totalGpus());
  }

  private void checkSize(long nodes, long cores, long gpus) {
    if (jobtap.has(JobtapConfig.LIMIT_JOB_SIZE)) {
      QueueLimits limits = queue.limits();
      checkCount("nnodes", nodes, limits.least().nodes(), limits.most().nodes());
      checkCount("ncores", cores, limits.least().cores(), limits.most().cores());
      checkCount("ngpus", gpus, limits.least().gpus(), limits.most().gpus());
    }
  }

  /** A job that asks for no memory could use any amount. */
  void checkMemory(Request request) {
    long limit = queue.limits().memoryBytes();
    long asked = request.memoryPerSlot() * request.totalSlots();
    if (limit > 0 && (asked == 0 || asked > limit)) {
      throw Rejection.invalid(
          "the requested memory (%s) exceeds policy limit of %s%s; ask for less with --mem"
              .formatted(
                  asked == 0 ? "unlimited" : Sizes.format(asked), Sizes.format(limit), forQueue()));
    }
  }

  private void checkCount(String what, long count, long least, long most) {
    if (count < least || count > most) {
      throw Rejection.invalid(
          "the requested %s (%d) %s policy limit of %d%s"
              .formatted(
                  what,
                  count,
                  count < least ? "is under" : "exceeds",
                  count < least ? least : most,
                  forQueue()));
    }
  }

  private String forQueue() {
    return queue.name().isEmpty() ? "" : " for queue " + queue.name();
  }

  private String label() {
    return queue.name().isEmpty() ? "the queue" : "queue " + queue.name();
  }
}
