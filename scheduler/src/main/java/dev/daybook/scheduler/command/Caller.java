package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.Account;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.job.Job;

/** Who sent a command (RFC 12). The instance's owner may do anything. */
public record Caller(long userid, boolean isOwner, Account account) {
  public Caller(long userid, boolean isOwner) {
    this(userid, isOwner, Account.unnamed(userid));
  }

  public void requireOwner() {
    if (!isOwner) {
      throw new Rejection(Rejection.Kind.DENIED, "Request requires owner credentials");
    }
  }

  public void requireAccess(Job job) {
    if (!isOwner && job.userid() != userid) {
      throw new Rejection(
          Rejection.Kind.DENIED, "job " + job.id().f58Plain() + " is another user's");
    }
  }

  /** RFC 30: a guest may not go above the default, though one may keep what the owner gave. */
  void requireUrgency(int wanted, int current) {
    if (wanted < JobEvent.Urgency.HOLD || wanted > JobEvent.Urgency.EXPEDITE) {
      throw Rejection.invalid("urgency: " + wanted + " is not from 0 to 31");
    }
    if (!isOwner && wanted > Math.max(current, JobEvent.Urgency.DEFAULT)) {
      throw new Rejection(
          Rejection.Kind.DENIED, "urgency: only the instance's owner may go above 16");
    }
  }
}
