package dev.daybook.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the journal in order, from any process, while it is written or not. It never writes and
 * never loads Chronicle. Each reader is for one thread at a time.
 */
public final class JournalReader implements AutoCloseable {
  /** How far to read. */
  public enum Mode {
    /** Up to the watermark: nothing that a crash could take back. For live followers. */
    DURABLE,
    /** Includes the valid records past the watermark, which recovery keeps. For offline replay. */
    ALL_VALID
  }

  private final StateDirectory dir;
  private final Mode mode;
  private @Nullable SegmentScanner scanner;
  private long wantedSeq;
  private long durableSeq;

  /** The last record before the following segment, as far as is known. */
  private long segmentEndSeq;

  private JournalReader(StateDirectory dir, long afterSeq, Mode mode) throws IOException {
    this.dir = dir;
    this.mode = mode;
    this.wantedSeq = afterSeq + 1;
    this.durableSeq = Watermark.read(dir).seq();
  }

  /**
   * Opens a reader whose first record is {@code afterSeq + 1}. A journal not yet created is empty.
   */
  public static JournalReader open(StateDirectory dir, long afterSeq, Mode mode)
      throws IOException {
    if (afterSeq < 0 || afterSeq == Long.MAX_VALUE) {
      throw new IllegalArgumentException("no record can follow sequence number " + afterSeq);
    }
    return new JournalReader(dir, afterSeq, mode);
  }

  /** The last record that no crash can take back. */
  public static long durableSeq(StateDirectory dir) throws IOException {
    return Watermark.read(dir).seq();
  }

  /** Whether a journal was ever started there, to tell a mistyped path from an empty history. */
  public static boolean exists(StateDirectory dir) {
    return !Files.notExists(dir.journal());
  }

  /**
   * The oldest record that retention has not removed. It may have been lost in another way, and
   * reading from here then names the loss. Retention always leaves a snapshot, so without one this
   * is 1.
   */
  public static long firstSeq(StateDirectory dir) throws IOException {
    // Retention moves the mark first, so the segments are looked at first.
    long found = Segment.firstSeq(dir);
    return found == 1 || Snapshot.list(dir).isEmpty()
        ? 1
        : Math.min(found, FirstRecord.read(dir).orElse(found));
  }

  /** A sentence on the oldest records, if they are gone and retention did not remove them. */
  public static Optional<String> lostBeginning(StateDirectory dir) throws IOException {
    long found = Segment.firstSeq(dir);
    long meant = firstSeq(dir);
    return meant < found
        ? Optional.ofNullable(JournalException.missing(dir, meant, found - 1).getMessage())
        : Optional.empty();
  }

  /**
   * The next record, or null when there is none for now. Call again later to follow.
   *
   * @throws JournalException if a durable record is damaged, missing or of a newer format
   */
  public @Nullable JournalRecord next() throws IOException {
    if (mode == Mode.DURABLE && wantedSeq > durableSeq) {
      refreshWatermark();
      if (wantedSeq > durableSeq) {
        return null;
      }
    }
    JournalRecord record =
        scanner != null && wantedSeq <= segmentEndSeq ? scanToWanted(scanner) : null;
    if (record == null) {
      record = searchWhatIsKept();
    }
    if (record != null) {
      wantedSeq++;
    }
    return record;
  }

  /**
   * The history id of the last record returned; see {@link Lineage}. If a record has another id
   * than it once had, the history forked before it, as when a backend starts from a backup.
   */
  public long historyId() {
    if (scanner == null) {
      throw new IllegalStateException("no record has been read yet");
    }
    return scanner.segment().historyId();
  }

  /** How far the journal was durable when this reader last looked. */
  public long durableSeq() {
    return durableSeq;
  }

  private void refreshWatermark() throws IOException {
    durableSeq = Watermark.read(dir).seq();
    if (scanner != null) {
      scanner.forgetReadAhead();
    }
  }

  /** Retention may overtake a reader at any moment, and that is not damage. */
  private @Nullable JournalRecord searchWhatIsKept() throws IOException {
    try {
      return search();
    } catch (JournalException e) {
      long firstSeq = firstSeq(dir);
      throw wantedSeq < firstSeq ? JournalException.notKept(wantedSeq, firstSeq) : e;
    }
  }

  /**
   * Looks afresh for the wanted record. What proves that it exists (the watermark, a later segment)
   * is read before the record is, so that a write in progress is never taken for damage.
   */
  private @Nullable JournalRecord search() throws IOException {
    refreshWatermark();
    Segment holder = null;
    long endSeq = Long.MAX_VALUE;
    for (Segment segment : Segment.list(dir)) {
      if (segment.firstSeq() > wantedSeq) {
        endSeq = segment.firstSeq() - 1;
        break;
      }
      holder = segment;
    }
    long provenSeq = endSeq == Long.MAX_VALUE ? durableSeq : endSeq;
    if (holder == null) {
      if (wantedSeq <= provenSeq) {
        throw JournalException.missing(dir, wantedSeq, provenSeq);
      }
      return null;
    }
    JournalRecord record = readFrom(holder, provenSeq);
    if (record != null) {
      segmentEndSeq = endSeq;
    }
    return record;
  }

  /** Moves to a segment only once it yields a record: the writer may remove an empty one. */
  private @Nullable JournalRecord readFrom(Segment holder, long provenSeq) throws IOException {
    if (scanner != null && scanner.segment().equals(holder)) {
      return scanOrFail(scanner, provenSeq);
    }
    if (scanner != null && holder.firstSeq() != wantedSeq) {
      throw new JournalException(
          "journal segment %s replaces records %s to %s, which were already read: the history has forked; read it again"
              .formatted(holder.directory(), holder.firstSeq(), wantedSeq - 1));
    }
    SegmentScanner candidate = new SegmentScanner(holder);
    SegmentScanner unused = candidate;
    try {
      JournalRecord record = scanOrFail(candidate, provenSeq);
      if (record != null) {
        unused = scanner;
        scanner = candidate;
      }
      return record;
    } finally {
      if (unused != null) {
        unused.close();
      }
    }
  }

  private @Nullable JournalRecord scanOrFail(SegmentScanner from, long provenSeq)
      throws IOException {
    JournalRecord record = scanToWanted(from);
    if (record == null && from.nextSeq() <= provenSeq) {
      throw from.loss(provenSeq);
    }
    return record;
  }

  private @Nullable JournalRecord scanToWanted(SegmentScanner from) throws IOException {
    JournalRecord record = from.next();
    while (record != null && record.seq() < wantedSeq) {
      record = from.next();
    }
    return record;
  }

  @Override
  public void close() throws IOException {
    if (scanner != null) {
      scanner.close();
    }
  }
}
