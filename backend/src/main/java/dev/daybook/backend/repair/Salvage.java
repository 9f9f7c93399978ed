package dev.daybook.backend.repair;

import dev.daybook.backend.store.StoredSecrets;
import dev.daybook.journal.DirectoryCopy;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.JournalScan;
import dev.daybook.journal.RecordCopier;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.statemachine.codec.TransactionReader;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes a state directory that starts, from what is left of a damaged one. Records keep their
 * numbers, and an empty record stands in for each that is lost.
 */
public final class Salvage {
  private static final int RECORD_BYTES = 256 << 10;

  /**
   * What was saved and what was not.
   *
   * @param original what was wrong with the source
   * @param firstSeq the copy's history begins here
   * @param snapshotSeq the record of the snapshot that the copy rests on, or 0 for none
   * @param droppedEvents how many in readable records could no longer apply
   */
  public record Report(
      VerificationResult original,
      long firstSeq,
      long lastSeq,
      long snapshotSeq,
      long droppedEvents,
      SortedMap<JobId, SalvageOutcome> jobs) {}

  private final RecordCopier copier;
  private final RecordRepairer mender;
  private final SalvageSafeguards precautions;
  private final long firstSeq;
  private final long snapshotSeq;

  private Salvage(RecordCopier copier, RecordRepairer mender, long snapshotSeq) {
    this.copier = copier;
    this.mender = mender;
    this.precautions = new SalvageSafeguards(mender);
    this.firstSeq = copier.lastSeq() + 1;
    this.snapshotSeq = snapshotSeq;
  }

  /**
   * Leaves either a whole copy, on disk, or nothing that a backend would start on.
   *
   * @param now the wall clock, which bounds the ids that lost records can have given
   */
  public static Report of(StateDirectory source, Path destination, Timestamp now, Progress progress)
      throws IOException {
    Verification verification = new Verification(source, progress);
    try (DirectoryCopy copy = DirectoryCopy.begin(source, destination)) {
      VerificationResult findings = verification.run();
      JournalScan scan = verification.scan();
      Snapshot base = chooseSnapshot(findings);
      long owner = Integer.toUnsignedLong((Integer) Files.getAttribute(source.root(), "unix:uid"));
      RecordRepairer mender =
          new RecordRepairer(base == null ? new State() : Verification.load(base), owner);
      Salvage salvage;
      try (RecordCopier copier = new RecordCopier(copy, firstSeq(findings, base))) {
        salvage = new Salvage(copier, mender, base == null ? 0 : base.seq());
        salvage.copyRecords(scan, findings, progress);
        copy.copyBlobs(StoredSecrets.blobsOf(mender.state().jobs()));
        if (Files.exists(source.restored())) {
          Files.createFile(copy.target().restored());
        }
        salvage.takePrecautions(copy.target(), now);
      }
      if (base != null) {
        Snapshot.write(
            copy.target(), base.seq(), base.timeMicros(), chunks -> JournalScan.read(base, chunks));
      }
      copy.copySummaries();
      Backup.forbidSecondLaunches(copy.target(), mender.state().jobs());
      long lastSeq = salvage.copier.lastSeq();
      copy.finish(Math.max(1, scan.epoch()), lastSeq);
      return new Report(
          findings,
          salvage.firstSeq,
          lastSeq,
          salvage.snapshotSeq,
          mender.droppedEvents(),
          mender.fates());
    }
  }

  /** Of the snapshots that make up for the most damage, the oldest: it keeps the most history. */
  private static @Nullable Snapshot chooseSnapshot(VerificationResult findings) {
    List<Snapshot> snapshots = findings.snapshots();
    long newest = snapshots.isEmpty() ? 0 : snapshots.get(snapshots.size() - 1).seq();
    long lastLost = lastLostUpTo(newest, findings);
    long needed = Math.min(Math.max(lastLost, findings.firstSeq()), newest);
    return snapshots.stream()
        .filter(snapshot -> lastLost > 0 && snapshot.seq() >= needed)
        .findFirst()
        .orElse(null);
  }

  /** The copy has the record that its snapshot is of, and the unbroken run before that. */
  private static long firstSeq(VerificationResult findings, @Nullable Snapshot base) {
    return base == null ? 1 : Math.min(lastLostUpTo(base.seq(), findings) + 1, base.seq());
  }

  /** Where the last run of absent records that begins by some record ends, or 0. */
  private static long lastLostUpTo(long seq, VerificationResult findings) {
    return findings.losses().stream()
        .filter(loss -> loss.firstSeq() <= seq)
        .mapToLong(LostRecords::lastSeq)
        .reduce(findings.firstSeq() - 1, Math::max);
  }

  private void copyRecords(JournalScan scan, VerificationResult findings, Progress progress)
      throws IOException {
    if (findings.losses().stream().anyMatch(loss -> loss.firstSeq() <= snapshotSeq)) {
      copier.fork();
    }
    fillUpTo(scan.firstSeq() - 1);
    scan.run(
        new JournalScan.Visitor() {
          @Override
          public void record(JournalRecord record, long historyId) throws IOException {
            if (record.seq() >= firstSeq) {
              copy(record, historyId);
            }
            progress.reached(record.seq(), scan.provenSeq());
          }

          @Override
          public void lost(long first, long last, String problem) throws IOException {
            fillUpTo(last);
          }
        });
    fillUpTo(findings.lastSeq());
    if (scan.watermarkProblem().isPresent()) {
      precautions.gap();
    }
  }

  private void copy(JournalRecord record, long historyId) throws IOException {
    Transaction transaction;
    try {
      transaction = TransactionReader.read(record.payload().duplicate());
    } catch (FormatException e) {
      fillUpTo(record.seq());
      return;
    }
    ByteBuffer payload = record.payload();
    if (record.seq() > snapshotSeq) {
      boolean intact = mender.mend(transaction);
      precautions.observe(transaction);
      ByteBuffer mended = mender.finishRecord();
      if (!intact) {
        copier.fork();
        payload = mended;
      }
    }
    copier.copy(record, historyId, payload);
  }

  private void fillUpTo(long seq) throws IOException {
    if (seq > Math.max(snapshotSeq, copier.lastSeq())) {
      precautions.gap();
    }
    while (copier.lastSeq() < seq) {
      copier.add(mender.finishRecord());
    }
  }

  private void takePrecautions(StateDirectory copy, Timestamp now) throws IOException {
    State state = mender.state();
    mender.advanceTo(now.minus(state.clockOffset()));
    for (List<JobId> jobs : BlobCheck.of(copy, state.jobs()).bad().values()) {
      for (JobId id : jobs) {
        if (state.job(id).state().isPending()) {
          mender.end(id, "its environment is lost");
          flushAbove(RECORD_BYTES);
        } else {
          mender.mark(id, SalvageOutcome.UNCERTAIN);
        }
      }
    }
    for (Job job : state.cutJobs()) {
      precautions.protect(job.id());
      flushAbove(RECORD_BYTES);
    }
    precautions.retireLostIds(now);
    flushAbove(0);
  }

  private void flushAbove(int bytes) throws IOException {
    if (mender.pendingBytes() > bytes) {
      copier.add(mender.finishRecord());
    }
  }
}
