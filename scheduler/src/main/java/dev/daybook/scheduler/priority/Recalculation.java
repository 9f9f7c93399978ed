package dev.daybook.scheduler.priority;

import dev.daybook.scheduler.config.PriorityConfig;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.Sweep;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.JobState;

/**
 * Works out the priorities of the jobs in SCHED again, once a period. They stay in SCHED, and only
 * the values that have changed are journaled.
 */
public final class Recalculation implements Manager {
  private final Ledger ledger;
  private final PriorityConfig config;
  private final Multifactor multifactor;
  private final Prioritizer prioritizer;
  private final Sweep sweep;
  private Timestamp next;

  public Recalculation(
      Ledger ledger, PriorityConfig config, Multifactor multifactor, Prioritizer prioritizer) {
    this.ledger = ledger;
    this.config = config;
    this.multifactor = multifactor;
    this.prioritizer = prioritizer;
    this.sweep = new Sweep(ledger);
    this.next = ledger.now().plus(config.period());
  }

  @Override
  public Timestamp due() {
    boolean wanted =
        config.type() == PriorityConfig.Type.MULTIFACTOR && ledger.room() == Log.Room.PLENTY;
    if (wanted && sweep.isUnderWay()) {
      return NOW;
    }
    return wanted && ledger.state().counts().in(JobState.SCHED) > 0 ? next : Timestamp.NEVER;
  }

  @Override
  public void work() {
    if (!sweep.isUnderWay()) {
      multifactor.refresh();
      sweep.begin();
    }
    sweep.advance(
        job -> {
          if (job.state() == JobState.SCHED) {
            prioritizer.assign(job, multifactor.priority(job));
          }
        });
    next = ledger.now().plus(config.period());
  }
}
