package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.WorkQueue;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;

/** Notes in the eventlog of a job with Flux's {@code debug} flag when it is passed on. */
public final class DebugEvents implements Manager {
  private record Note(JobId job, String name) {}

  private final Ledger ledger;
  private final WorkQueue<Note> notes;

  public DebugEvents(Ledger ledger) {
    this.ledger = ledger;
    this.notes = new WorkQueue<>(ledger);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (before.state() == after.state() || !after.submit().hasFlag(JobEvent.Submit.DEBUG)) {
      return;
    }
    if (after.state() == JobState.SCHED && !after.isHeld()) {
      notes.add(new Note(after.id(), "debug.alloc-request"));
    } else if (after.state() == JobState.RUN) {
      notes.add(new Note(after.id(), "debug.start-request"));
    }
  }

  @Override
  public Timestamp due() {
    return notes.due();
  }

  @Override
  public void work() {
    notes.drain(
        note -> {
          Job job = ledger.state().jobs().find(note.job);
          if (job != null && job.state().isActive()) {
            ledger.post(note.job, new JobEvent.Other(note.name, "{}"));
          }
        });
  }
}
