package dev.daybook.replay.rebuild;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Times;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Where a fold begins: at a snapshot or, failing that, before the first record. */
final class ReplayStart implements Snapshot.ChunkConsumer {
  /** Retention has removed what the answer needs. */
  static final class NotKeptException extends IOException {
    private static final long serialVersionUID = 1;

    private final long oldestSeq;

    NotKeptException(String message, long oldestSeq) {
      super(message);
      this.oldestSeq = oldestSeq;
    }

    /** The first record whose state can still be shown, or 0 if there is none. */
    long oldestSeq() {
      return oldestSeq;
    }
  }

  /**
   * Messages round an instant to the millisecond. This margin lets a user ask for the instant that
   * one gave.
   */
  private static final long ROUND_UP_MICROS = 499;

  private @Nullable State state;

  private ReplayStart() {}

  /**
   * @param clock turns the snapshots' dates into the journal's time
   */
  static Rebuild nearest(
      StateDirectory dir, Until until, ClockOffsets clock, Consumer<String> warnings)
      throws IOException {
    long firstSeq = JournalReader.firstSeq(dir);
    Snapshot oldestLater = null;
    for (Snapshot snapshot : Snapshot.list(dir)) {
      if (snapshot.seq() < firstSeq) {
        break;
      }
      if (!until.includes(snapshot.seq(), clock.toJournal(new Timestamp(snapshot.timeMicros())))) {
        oldestLater = snapshot;
        continue;
      }
      try {
        State state = load(snapshot);
        // A date that the wall clock showed twice may have stood for the other instant.
        if (until.includes(snapshot.seq(), state.time())) {
          return new Rebuild(state, snapshot.seq(), snapshot, 0);
        }
      } catch (IOException e) {
        warnings.accept(e.getMessage() + "; reading from further back");
      }
    }
    if (firstSeq > 1) {
      throw notKept(dir, firstSeq, oldestLater);
    }
    return new Rebuild(new State(), 0, null, 0);
  }

  private static NotKeptException notKept(
      StateDirectory dir, long firstSeq, @Nullable Snapshot oldest) {
    return new NotKeptException(
        oldest == null
            ? "records 1 to %s are not in %s, and no snapshot can stand for them; restore a backup, or use daybook journal salvage"
                .formatted(firstSeq - 1, dir.journal())
            : "history that old is no longer kept: the oldest instant is %s, at record %s"
                .formatted(
                    Times.show(
                        new Timestamp(oldest.timeMicros() + ROUND_UP_MICROS), LocalZone.rules()),
                    oldest.seq()),
        oldest == null ? 0 : oldest.seq());
  }

  private static State load(Snapshot snapshot) throws IOException {
    ReplayStart start = new ReplayStart();
    try {
      snapshot.read(start);
      if (start.state == null) {
        throw new FormatException("it is empty");
      }
      return start.state;
    } catch (FormatException | IllegalEventException e) {
      throw new IOException(
          "snapshot " + snapshot.file() + " cannot be used: " + e.getMessage(), e);
    }
  }

  @Override
  public void accept(ByteBuffer chunk) {
    if (state == null) {
      state = StateCodec.readHead(chunk);
    } else {
      StateCodec.readJobs(chunk, state);
    }
  }
}
