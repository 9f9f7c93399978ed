package dev.daybook.scheduler;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;

/** The events with which each start begins. */
final class Restart {
  private Restart() {}

  static void post(Ledger ledger, Config config) {
    State state = ledger.state();
    ledger.post(new ClusterEvent.Plain(ClusterEventType.RESTART));
    var configuration =
        new ClusterEvent.Configure(
            config.queueNames(), config.priority().halfLife(), config.json());
    if (!configuration.equals(state.configuration())) {
      ledger.post(configuration);
    }
    if (!config.inventory().equals(state.resources().inventory())) {
      ledger.post(new ClusterEvent.ResourceDefine(config.inventory()));
    }
    // Priorities do not persist: this takes each one away, and its job back to PRIORITY.
    for (Job job : state.cutJobs()) {
      if (job.state() == JobState.SCHED) {
        if (ledger.isFull()) {
          ledger.commit();
        }
        ledger.post(job.id(), JobEvent.Plain.FLUX_RESTART);
      }
    }
    ledger.commit();
  }
}
