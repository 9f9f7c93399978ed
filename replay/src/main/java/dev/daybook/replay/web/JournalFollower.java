package dev.daybook.replay.web;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.LastBeat;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.LiveState;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;

/**
 * Keeps a chronicle up with a journal, and tells from the files alone whether its backend lives.
 */
final class JournalFollower implements AutoCloseable {
  /** A backend gives a sign of life every second. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(4);

  private final StateDirectory dir;
  private final Chronicle chronicle;
  private final LiveState live;

  JournalFollower(StateDirectory dir, Chronicle chronicle) throws IOException {
    this.dir = dir;
    this.chronicle = chronicle;
    this.live = new LiveState(dir, chronicle.state(), chronicle.seq());
  }

  /** A backend that runs could yet lose its newest records, so they are not shown. */
  static Until safeEnd(StateDirectory dir) throws IOException {
    return isBeating(dir) ? Until.seq(JournalReader.durableSeq(dir)) : Until.END;
  }

  /** Reads what is new, and returns the journal's time up to which all is known. */
  Timestamp catchUp() throws IOException {
    Timestamp beat = new Timestamp(LastBeat.read(dir).map(LastBeat::journalMicros).orElse(0L));
    Observer observer = chronicle.observer();
    long end = JournalReader.durableSeq(dir);
    while (chronicle.seq() < end && live.advance(observer)) {
      chronicle.atRecord(chronicle.seq() + 1);
    }
    return Timestamp.max(beat, chronicle.state().time());
  }

  boolean isBackendRunning() throws IOException {
    return !chronicle.services.isShutDown() && isBeating(dir);
  }

  private static boolean isBeating(StateDirectory dir) throws IOException {
    return Files.exists(dir.alive())
        && Files.getLastModifiedTime(dir.alive())
            .toInstant()
            .isAfter(Instant.now().minus(LONGEST_SILENCE));
  }

  @Override
  public void close() throws IOException {
    live.close();
  }
}
