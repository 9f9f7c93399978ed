package dev.daybook.scheduler;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;

/** The events with which each start begins. */
final class Restart {
  private Restart() {}

  static void post(Ledger ledger, Config config, Timestamp lastAlive) {
    State state = ledger.state();
    // An idle backend journals nothing, so its last record may be long before its end.
    Timestamp downSince = Timestamp.max(state.time(), lastAlive.minus(state.clockOffset()));
    ledger.post(
        new ClusterEvent.Restart(
            state.time().equals(Timestamp.EPOCH)
                ? ledger.now()
                : Timestamp.min(downSince, ledger.now())));
    var configuration =
        new ClusterEvent.Configure(
            config.queueNames(), config.priority().halfLife(), config.json());
    if (!configuration.equals(state.configuration())) {
      ledger.post(configuration);
    }
    if (!config.inventory().equals(state.resources().inventory())) {
      ledger.post(new ClusterEvent.ResourceDefine(config.inventory()));
    }
    if (!config.attached() && !state.expiration().equals(Timestamp.NEVER)) {
      ledger.post(new ClusterEvent.ResourceUpdate(Timestamp.NEVER));
    }
    for (String queue : config.queueNames()) {
      if (state.queue(queue).isStoppedUntilRestart()) {
        ledger.post(
            new ClusterEvent.QueueChange(ClusterEventType.QUEUE_START, queue, "", ledger.owner()));
      }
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
