package dev.daybook.backend.store;

import dev.daybook.backend.engine.SystemClock;
import dev.daybook.journal.BlobEraser;
import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalCopy;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replication.BackendNotes;
import dev.daybook.scheduler.config.JournalConfig;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.StateView;
import java.io.IOException;

/**
 * Does for a replica's directory what {@link Snapshots} and {@link SecretsEraser} do for the
 * backend's, by the limits that the backend has journaled. It rebuilds the state for each round, so
 * that a replica holds none in between.
 */
public final class CopyUpkeep {
  private final StateDirectory dir;
  private final Clock clock = new SystemClock();
  private long tendedSeq;
  private long tendedBoundary;

  public CopyUpkeep(StateDirectory dir) {
    this.dir = dir;
  }

  /** See {@link Member.Upkeep}. */
  public void run(JournalCopy copy, long seq, BackendNotes notes) throws IOException {
    Journal journal = copy.journal().orElse(null);
    if (journal == null || (seq == tendedSeq && notes.sharingBoundary() == tendedBoundary)) {
      return;
    }
    Rebuild rebuilt = Rebuild.of(dir, Until.seq(seq));
    StateView state = rebuilt.state();
    new BlobEraser(dir).eraseAllBut(StoredSecrets.blobsOf(state.jobs()), notes.sharingBoundary());
    JournalConfig limits = JournalConfig.of(state.configuration().json());
    Timestamp now = clock.wall();
    SnapshotSchedule schedule = SnapshotSchedule.after(rebuilt, () -> limits, now);
    if ((schedule.isDue(0, now)
            || schedule.isDueByEvents(state.eventsApplied(), state.jobs().size()))
        && journal.freeBytes() > schedule.expectedBytes(0) + Snapshots.HEADROOM_BYTES) {
      journal.prepareRoll();
      copy.roll();
      Snapshots.write(dir, seq, state.cut());
    }
    // Ages count from the last record, so that a wrong clock on this host removes nothing.
    Timestamp old =
        Timestamp.min(now, state.clock().toWall(state.time())).minus(limits.retentionAge());
    Snapshots.retention(dir, journal, limits).apply(now.micros(), old.micros());
    tendedSeq = seq;
    tendedBoundary = notes.sharingBoundary();
  }
}
