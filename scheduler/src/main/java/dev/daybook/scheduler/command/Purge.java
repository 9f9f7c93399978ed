package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.PurgeLimits;
import dev.daybook.scheduler.core.Ledger;

/**
 * Purges a batch of the inactive jobs beyond some limits or, unless forced, only counts them all.
 */
public record Purge(Caller caller, PurgeLimits limits, int batch, boolean force)
    implements Command<Long> {
  @Override
  public Long execute(CommandContext context) {
    caller.requireOwner();
    return force
        ? context.purger().purge(limits, Math.min(batch, Ledger.BATCH_EVENTS))
        : context.purger().beyond(limits).count();
  }
}
