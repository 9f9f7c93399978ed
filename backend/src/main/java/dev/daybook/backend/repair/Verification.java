package dev.daybook.backend.repair;

import dev.daybook.journal.HistorySummary;
import dev.daybook.journal.JournalException;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.JournalScan;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.statemachine.codec.TransactionReader;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import dev.daybook.statemachine.state.StateCut;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks a state directory in one pass. After damage the state is unknown, so records are only
 * decoded until a snapshot makes it known again.
 */
public final class Verification {
  private final StateDirectory dir;
  private final Progress progress;
  private final JournalScan scan;
  private final Deque<Snapshot> unchecked = new ArrayDeque<>();
  private final List<Snapshot> good = new ArrayList<>();
  private final List<Damage> problems = new ArrayList<>();
  private final List<LostRecords> losses = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  private @Nullable State state;
  private long seq;
  private long records;

  /** Snapshots are listed first, so that none is newer than the records that the scan sees. */
  Verification(StateDirectory dir, Progress progress) throws IOException {
    Records.requireJournal(dir);
    this.dir = dir;
    this.progress = progress;
    Snapshot.list(dir).forEach(unchecked::addFirst);
    scan = JournalScan.of(dir);
    seq = scan.firstSeq() - 1;
    state = seq == 0 ? new State() : null;
  }

  /**
   * Reports all the damage there is.
   *
   * @throws IOException if there is no journal, or it is of a newer format, or may not be read
   */
  public static VerificationResult of(StateDirectory dir, Progress progress) throws IOException {
    return new Verification(dir, progress).run();
  }

  JournalScan scan() {
    return scan;
  }

  VerificationResult run() throws IOException {
    scan.watermarkProblem().ifPresent(problem -> report(Damage.Part.JOURNAL, problem));
    passSnapshotsUpTo(seq);
    scan.run(new Checker());
    checkSnapshotsPastTheEnd();
    checkBeginning();
    checkSummaries();
    StateCut end = state == null ? null : state.cut();
    int blobs = 0;
    if (end == null) {
      notes.add("blobs were not checked, as the damage hides which jobs are active");
    } else {
      blobs = checkBlobs(end);
    }
    return new VerificationResult(
        scan.firstSeq(), seq, records, good, blobs, problems, losses, notes, end);
  }

  private final class Checker implements JournalScan.Visitor {
    @Override
    public void record(JournalRecord record, long historyId) throws IOException {
      seq = record.seq();
      records++;
      try {
        Transaction transaction = TransactionReader.read(record.payload());
        if (state != null) {
          state.apply(transaction);
        }
      } catch (FormatException | IllegalEventException e) {
        lose(new LostRecords(seq, seq, "journal record " + seq + ": " + e.getMessage()));
      }
      while (!unchecked.isEmpty() && unchecked.getFirst().seq() == seq) {
        Snapshot snapshot = unchecked.removeFirst();
        if (JournalScan.isOfHistory(snapshot, historyId)) {
          check(snapshot);
        } else {
          reject(snapshot, "it is of another history");
        }
      }
      progress.reached(seq, scan.provenSeq());
    }

    @Override
    public void lost(long firstSeq, long lastSeq, String problem) throws IOException {
      lose(new LostRecords(firstSeq, lastSeq, problem));
      passSnapshotsUpTo(lastSeq);
    }

    @Override
    public void damaged(String problem) {
      report(Damage.Part.JOURNAL, problem);
    }

    @Override
    public void tornTail(String description) {
      notes.add(description);
    }
  }

  private void lose(LostRecords loss) {
    losses.add(loss);
    report(Damage.Part.JOURNAL, loss.cause());
    state = null;
  }

  /** Moves over records that are not there. A snapshot of one still says what they had done. */
  private void passSnapshotsUpTo(long lastSeq) throws IOException {
    while (!unchecked.isEmpty() && unchecked.getFirst().seq() <= lastSeq) {
      Snapshot snapshot = unchecked.removeFirst();
      check(snapshot);
      if (snapshot.seq() < lastSeq) {
        state = null;
      }
    }
    seq = lastSeq;
  }

  /** Compares a snapshot with the state at its record or, if that is unknown, goes on from it. */
  private void check(Snapshot snapshot) throws IOException {
    try {
      State stored = load(snapshot);
      if (state == null) {
        state = stored;
      } else if (!StateCodec.digest(stored.cut()).equals(StateCodec.digest(state.cut()))) {
        reject(snapshot, "its state differs from a replay up to record " + snapshot.seq());
        return;
      }
      good.add(snapshot);
    } catch (NoSuchFileException e) {
      notes.add("snapshot " + snapshot.file() + " was removed before it could be checked");
    } catch (JournalException e) {
      report(Damage.Part.SNAPSHOT, String.valueOf(e.getMessage()));
    } catch (FormatException e) {
      reject(snapshot, e.getMessage());
    }
  }

  static State load(Snapshot snapshot) throws IOException {
    List<State> loaded = new ArrayList<>(1);
    JournalScan.read(
        snapshot,
        chunk -> {
          if (loaded.isEmpty()) {
            loaded.add(StateCodec.readHead(chunk));
          } else {
            StateCodec.readJobs(chunk, loaded.get(0));
          }
        });
    if (loaded.isEmpty()) {
      throw new FormatException("it is empty");
    }
    return loaded.get(0);
  }

  /** Without a watermark, such a snapshot is the only sign that the journal's end is lost. */
  private void checkSnapshotsPastTheEnd() throws IOException {
    if (!unchecked.isEmpty() && scan.watermarkProblem().isPresent()) {
      long lastSeq = unchecked.getLast().seq();
      String cause = "records %s to %s are missing, though a snapshot covers them";
      lose(new LostRecords(seq + 1, lastSeq, cause.formatted(seq + 1, lastSeq)));
      passSnapshotsUpTo(lastSeq);
    }
    unchecked.forEach(snapshot -> reject(snapshot, "the journal ends before its record"));
  }

  /** Retention removes old segments only up to the one that holds a snapshot's record. */
  private void checkBeginning() throws IOException {
    long found = scan.firstSeq();
    long meant =
        good.stream().anyMatch(snapshot -> snapshot.seq() >= found)
            ? JournalReader.firstSeq(dir)
            : 1;
    if (meant < found) {
      String cause =
          "a journal segment is missing from %s: records %s to %s cannot be read"
              .formatted(dir.journal(), meant, found - 1);
      losses.add(0, new LostRecords(meant, found - 1, cause));
      problems.add(0, new Damage(Damage.Part.JOURNAL, cause));
    }
  }

  private void checkSummaries() throws IOException {
    for (HistorySummary summary : HistorySummary.list(dir)) {
      try {
        summary.check();
      } catch (JournalException e) {
        report(
            Damage.Part.SNAPSHOT,
            e.getMessage() + ", so usage from its time is lost; copy it from a backup");
      }
    }
  }

  private int checkBlobs(StateCut end) throws IOException {
    try {
      BlobCheck blobs = BlobCheck.of(dir, end.jobs());
      problems.addAll(blobs.problems());
      return blobs.good();
    } catch (AccessDeniedException e) {
      notes.add("blobs were not checked, as only the owner may read " + dir.blobs());
      return 0;
    }
  }

  private void reject(Snapshot snapshot, @Nullable String reason) {
    report(Damage.Part.SNAPSHOT, "snapshot " + snapshot.file() + " cannot be used: " + reason);
  }

  private void report(Damage.Part part, String description) {
    problems.add(new Damage(part, description));
  }
}
