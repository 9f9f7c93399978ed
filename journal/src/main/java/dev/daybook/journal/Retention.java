package dev.daybook.journal;

import dev.daybook.journal.HistoryFiles.Sized;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Thins old snapshots, and removes old history. For the one thread that writes snapshots.
 *
 * <p>History is cut only at a snapshot, the base, which then stands for all before it. The base and
 * a later snapshot must both read well, so recovery always has one to fall back on.
 */
public final class Retention {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
  private static final int LATEST_KEPT = 3;

  /** Bounds the space that old snapshots take. With less, a past instant is further from one. */
  private static final int SNAPSHOT_BYTES_PER_JOURNAL_BYTE = 2;

  /** A limit on age is met to within so many parts of it. */
  private static final int AGE_STEPS = 4;

  private final StateDirectory dir;
  private final Journal journal;
  private final long ageMicros;
  private final long bytes;

  /** The base that this run has already cut history at. */
  private long baseSeq;

  private final Summariser summariser;

  /** Keeps what must outlast the records up to one. They are removed only if it succeeds. */
  public interface Summariser {
    void summariseUpTo(long seq) throws IOException;
  }

  /** Zero is no limit, for either. */
  public Retention(
      StateDirectory dir, Journal journal, Duration age, long bytes, Summariser summariser) {
    this.summariser = summariser;
    this.dir = dir;
    this.journal = journal;
    this.ageMicros = TimeUnit.MICROSECONDS.convert(age);
    this.bytes = bytes;
  }

  /**
   * Safe to interrupt at any point, and to repeat.
   *
   * @param nowMicros the wall clock
   * @param oldMicros what was stamped by then has reached the limit on age
   */
  public void apply(long nowMicros, long oldMicros) throws IOException {
    thin(journal.holdings());
    if (ageMicros > 0 || bytes > 0) {
      trim(journal.holdings(), nowMicros, oldMicros);
    }
  }

  private void thin(HistoryFiles holdings) throws IOException {
    List<Sized> snapshots = holdings.snapshots();
    Snapshot kept = null;
    for (Sized each : snapshots.subList(0, Math.max(0, snapshots.size() - LATEST_KEPT))) {
      Snapshot snapshot = each.snapshot();
      long gapBytes = holdings.segmentBytesBetween(kept == null ? 0 : kept.seq(), snapshot.seq());
      // A limit on age needs snapshots to cut at, however little is written between them.
      boolean neededAsBase =
          kept == null
              ? holdings.isTrimmed() || ageMicros > 0
              : ageMicros > 0 && snapshot.timeMicros() - kept.timeMicros() >= ageMicros / AGE_STEPS;
      if (neededAsBase || each.bytes() <= gapBytes * SNAPSHOT_BYTES_PER_JOURNAL_BYTE) {
        kept = snapshot;
      } else {
        Files.deleteIfExists(snapshot.file());
      }
    }
  }

  private void trim(HistoryFiles holdings, long nowMicros, long oldMicros) throws IOException {
    List<Snapshot> snapshots = holdings.snapshots().stream().map(Sized::snapshot).toList();
    for (int base = wantedBase(holdings, nowMicros, oldMicros); base >= 0; base--) {
      Snapshot snapshot = snapshots.get(base);
      if (snapshot.seq() <= baseSeq) {
        return;
      }
      if (isSound(snapshot) && snapshots.stream().skip(base + 1L).anyMatch(Retention::isSound)) {
        removeBefore(snapshot, holdings);
        baseSeq = snapshot.seq();
        return;
      }
    }
  }

  /** The place among the snapshots of the base that the limits ask for, or -1. */
  private int wantedBase(HistoryFiles holdings, long nowMicros, long oldMicros) {
    List<Sized> snapshots = holdings.snapshots();
    int base = -1;
    long left = holdings.bytes();
    for (int next = 0; next < snapshots.size() - 1; next++) {
      Snapshot snapshot = snapshots.get(next).snapshot();
      boolean tooOld = ageMicros > 0 && snapshot.timeMicros() <= oldMicros;
      if (tooOld || (bytes > 0 && left > bytes)) {
        base = next;
        left = holdings.bytes() - freedBy(snapshot, holdings);
      } else if (snapshot.timeMicros() <= nowMicros) {
        // A snapshot that a wrong clock has dated in the future must not keep later ones from
        // ageing.
        break;
      }
    }
    return base;
  }

  private static long freedBy(Snapshot base, HistoryFiles holdings) {
    long holderSeq = Segment.holding(holdings.segments(), base.seq()).orElseThrow().firstSeq();
    long freed = holdings.segmentBytesBetween(0, holderSeq - 1);
    for (Sized each : holdings.snapshots()) {
      freed += each.snapshot().seq() < base.seq() ? each.bytes() : 0;
    }
    return freed;
  }

  private static boolean isSound(Snapshot snapshot) {
    try {
      snapshot.read(chunk -> {});
      return true;
    } catch (IOException e) {
      LOG.warn("Retention will not rely on a snapshot: {}", e.getMessage());
      return false;
    }
  }

  /** Keeps the segment that holds the base's last record, which ties the base to this history. */
  private void removeBefore(Snapshot base, HistoryFiles holdings) throws IOException {
    Segment holder = Segment.holding(holdings.segments(), base.seq()).orElseThrow();
    if (!holder.equals(holdings.segments().get(0))
        || (holdings.isTrimmed() && holdings.snapshots().get(0).snapshot().seq() < base.seq())) {
      summariser.summariseUpTo(base.seq());
    }
    FirstRecord.write(dir, holder.firstSeq());
    for (Segment segment : holdings.segments().subList(0, holdings.segments().indexOf(holder))) {
      segment.retire(dir);
    }

    for (Snapshot snapshot : Snapshot.list(dir)) {
      if (snapshot.seq() < base.seq()) {
        Files.deleteIfExists(snapshot.file());
      }
    }
  }
}
