package dev.daybook.backend.store;

import dev.daybook.journal.Snapshot;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.scheduler.config.JournalConfig;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Files;
import java.util.function.Supplier;

/** When the next snapshot is due. Positions count the bytes appended since the start. */
final class SnapshotSchedule {
  /** Replaying so many takes a fraction of a second. */
  private static final long FEWEST_EVENTS = 1_000_000;

  private final Supplier<JournalConfig> config;
  private long lastEvents;
  private long lastPosition;
  private long lastBytes;
  private Timestamp lastTime;

  /** Takes the last snapshot's position, which is negative by what the start had to replay. */
  SnapshotSchedule(Supplier<JournalConfig> config, long position, long bytes, Timestamp time) {
    this.config = config;
    lastPosition = position;
    lastBytes = bytes;
    lastTime = time;
  }

  /** For one that begins where a state was rebuilt. */
  static SnapshotSchedule after(Rebuild rebuilt, Supplier<JournalConfig> config, Timestamp now)
      throws IOException {
    Snapshot start = rebuilt.snapshot();
    return new SnapshotSchedule(
        config,
        -rebuilt.replayedBytes(),
        start == null ? 0 : Files.size(start.file()),
        Timestamp.min(
            now,
            start == null
                ? rebuilt.state().clock().toWall(rebuilt.state().origin())
                : new Timestamp(start.timeMicros())));
  }

  void taken(long position, long events, long bytes, Timestamp time) {
    lastEvents = events;
    lastPosition = position;
    lastBytes = bytes;
    lastTime = time;
  }

  /** A large state waits for as much journal as itself, or snapshots would be most of the work. */
  boolean isDue(long position, Timestamp now) {
    long appended = position - lastPosition;
    boolean old =
        !config.get().snapshotAge().isZero()
            && lastTime.until(now).abs().compareTo(config.get().snapshotAge()) >= 0;
    return appended >= Math.max(config.get().snapshotBytes(), lastBytes) || (old && appended > 0);
  }

  /**
   * Work on many jobs, such as a restart, takes few bytes but is as slow as any to replay. Two
   * events for each job cost about as much as loading it. They are counted from the start's
   * snapshot.
   */
  boolean isDueByEvents(long events, int jobs) {
    return events - lastEvents >= Math.max(FEWEST_EVENTS, 2L * jobs);
  }

  /** Room for the state to have grown by one interval of journal. */
  long expectedBytes(long position) {
    return lastBytes
        + Math.min(position - lastPosition, Math.max(config.get().snapshotBytes(), lastBytes));
  }
}
