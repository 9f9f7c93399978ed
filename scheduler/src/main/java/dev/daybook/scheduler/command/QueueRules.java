package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.Account;
import dev.daybook.scheduler.config.Limits;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.resource.Capacity;
import java.time.Duration;

/** Holds a job against its queue's limits (RFC 33), naming the one that it breaks. */
record QueueRules(QueueConfig queue) {
  void checkAccess(Account account) {
    if (!queue.access().admits(account)) {
      throw new Rejection(
          Rejection.Kind.DENIED, "user " + account.name() + " may not submit to " + label());
    }
  }

  void checkDuration(Duration duration) {
    Duration limit = queue.limits().duration();
    if (!limit.isZero() && (duration.isZero() || duration.compareTo(limit) > 0)) {
      throw Rejection.invalid(
          "duration "
              + (duration.isZero() ? "unlimited" : Fsd.format(duration))
              + " exceeds the limit of "
              + Fsd.format(limit)
              + " in "
              + label()
              + "; give a shorter -t");
    }
  }

  /** A job is measured by the least that it could be given, whole nodes and all. */
  void checkSize(Demand demand) {
    Limits limits = queue.limits();
    Capacity least = demand.leastGrant();
    checkCount("nodes", demand.leastNodes(), limits.least().nodes(), limits.most().nodes());
    checkCount("cores", least.cores(), limits.least().cores(), limits.most().cores());
    checkCount("GPUs", demand.request().totalGpus(), limits.least().gpus(), limits.most().gpus());
    if (limits.userJobs() == 0 || !demand.fitsWithin(limits.userNodes())) {
      throw Rejection.invalid(
          "it could never start: in "
              + label()
              + " a user may "
              + (limits.userJobs() == 0
                  ? "run no job"
                  : "have " + limits.userNodes() + " node(s) at once"));
    }
  }

  private void checkCount(String what, long count, long least, long most) {
    if (count < least || count > most) {
      throw Rejection.invalid(
          "it needs "
              + count
              + " "
              + what
              + ", and a job in "
              + label()
              + " may have "
              + (count < least ? "no fewer than " + least : "no more than " + most));
    }
  }

  private String label() {
    return queue.name().isEmpty() ? "the queue" : "queue " + queue.name();
  }
}
