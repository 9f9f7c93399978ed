package dev.daybook.scheduler.rules;

import dev.daybook.scheduler.config.Quota;
import org.jspecify.annotations.Nullable;

/**
 * A set of jobs that share a quota: one user's in a queue, a bank's, or one user's in a bank.
 *
 * @param userid null for a whole bank
 */
public record QuotaHolder(Scope scope, String name, @Nullable Long userid, Quota quota) {
  public enum Scope {
    QUEUE,
    BANK
  }

  /** One of its limits in words, as it bears on a job, with the key that sets it. */
  public String describe(Quota.Measure measure) {
    String amount = quota.most(measure) + " " + measure.unit();
    if (userid == null) {
      return "bank %s may have %s (limits.%s)".formatted(name, amount, measure.key());
    }
    return "its user may have %s in %s (per-user.%s)"
        .formatted(amount, scope == Scope.QUEUE ? "its queue" : "bank " + name, measure.key());
  }
}
