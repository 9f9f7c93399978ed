package dev.daybook.scheduler;

import dev.daybook.scheduler.command.RestartQueues;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.StateView;
import java.time.Duration;

/** The events with which each start begins. */
final class Restart {
  private Restart() {}

  static void post(Ledger ledger, Config config, Timestamp lastAlive, Duration clockOffset) {
    StateView state = ledger.state();
    // An idle backend journals nothing, so its last record may be long before its end.
    boolean isFirstStart = state.time().equals(Timestamp.EPOCH);
    Timestamp downSince = Timestamp.max(state.time(), lastAlive.minus(state.clockOffset()));
    ledger.post(
        new ClusterEvent.Restart(
            isFirstStart ? ledger.now() : Timestamp.min(downSince, ledger.now()), clockOffset));
    Reconfiguration.post(ledger, config, false);
    if (!config.attached() && !state.expiration().equals(Timestamp.NEVER)) {
      ledger.post(new ClusterEvent.ResourceUpdate(Timestamp.NEVER));
    }
    // Attached, the restart that counts for the queues is Flux's.
    if (!config.attached() && !isFirstStart) {
      RestartQueues.post(ledger, config);
    }
    // Priorities do not persist: this takes each one away, and its job back to PRIORITY.
    for (Job job : state.cutJobs()) {
      if (job.state() == JobState.SCHED) {
        ledger.endRecordIfFull();
        ledger.post(job.id(), JobEvent.Plain.FLUX_RESTART);
      }
    }
    ledger.endRecord();
  }

  /**
   * Ends the jobs that the last backend, on another host, may have launched. A job is launched
   * before its start is recorded, so trying again could run it twice. Flux knows of those that have
   * started under it.
   */
  static void failJobsOfAnotherHost(Ledger ledger, Config config) {
    for (Job job : ledger.state().cutJobs()) {
      boolean hasStarted = job.started() != null;
      if (job.state() == JobState.RUN
          && job.jobspec().simulation() == null
          && !(hasStarted && config.attached())) {
        ledger.endRecordIfFull();
        ledger.raise(
            job.id(),
            "exec",
            0,
            "lost in a takeover: it "
                + (hasStarted ? "was running" : "may have started")
                + " under the old backend");
      }
    }
    ledger.endRecord();
  }
}
