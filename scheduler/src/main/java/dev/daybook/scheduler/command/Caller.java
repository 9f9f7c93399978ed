package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.AccessConfig;
import dev.daybook.scheduler.config.Account;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.job.Job;

/**
 * Who sent a command (RFC 12). The instance's owner may do anything.
 *
 * @param isAdmin whether Flux gave a guest that role
 */
public record Caller(long userid, boolean isOwner, boolean isAdmin, Account account) {

  public Caller(long userid, boolean isOwner, Account account) {
    this(userid, isOwner, false, account);
  }

  public Caller(long userid, boolean isOwner) {
    this(userid, isOwner, Account.unnamed(userid));
  }

  /** Whether other users' jobs, and totals that include them, are theirs to see. */
  public boolean seesAll(AccessConfig access) {
    return !access.privateMode() || isOwner || isAdmin || access.admins().admits(account);
  }

  public void requireOwner() {
    if (!isOwner) {
      throw new Rejection(Rejection.Kind.DENIED, "Request requires owner credentials");
    }
  }

  public void requireAccess(Job job) {
    requireAccess(
        job,
        "job " + job.id().f58Plain() + " is another user's; guests can only access their own jobs");
  }

  void requireAccess(Job job, String rule) {
    if (!isOwner && job.userid() != userid) {
      throw new Rejection(Rejection.Kind.DENIED, rule);
    }
  }

  /** RFC 30: a guest may not go above the default, though one may keep what the owner gave. */
  void requireUrgency(int wanted, int current) {
    if (wanted < JobEvent.Urgency.HOLD || wanted > JobEvent.Urgency.EXPEDITE) {
      throw Rejection.invalid(
          "the urgency value is out of range: " + wanted + " is not from 0 to 31");
    }
    if (!isOwner && wanted > Math.max(current, JobEvent.Urgency.DEFAULT)) {
      throw new Rejection(
          Rejection.Kind.DENIED, "guests can only adjust urgency <= default, which is 16");
    }
  }
}
