package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads every record that can be read, going on past damage where a {@link JournalReader} stops. It
 * never writes, and the journal may be in use. For one thread.
 */
public final class JournalScan {
  /** Hears of each sequence number once and in order, as a record or as lost. */
  public interface Visitor {
    void record(JournalRecord record, long historyId) throws IOException;

    void lost(long firstSeq, long lastSeq, String problem) throws IOException;

    /** Damage that stops a reader, though it has cost no record. */
    default void damaged(String problem) {}

    /** Bytes past the watermark that a start would drop. */
    default void tornTail(String description) {}
  }

  private final StateDirectory dir;
  private final Watermark mark;
  private final Optional<String> watermarkProblem;
  private final List<Segment> segments;
  private final Map<Segment, Long> ends = new LinkedHashMap<>();

  /** The watermark is read first, so that a write in progress is never taken for damage. */
  private JournalScan(StateDirectory dir, Watermark mark, Optional<String> watermarkProblem)
      throws IOException {
    this.dir = dir;
    this.mark = mark;
    this.watermarkProblem = watermarkProblem;
    this.segments = Segment.list(dir);
  }

  /**
   * Notes how far the journal reaches now.
   *
   * @throws JournalException if it is of a newer format
   */
  public static JournalScan of(StateDirectory dir) throws IOException {
    Watermark mark;
    try {
      mark = Watermark.read(dir);
    } catch (JournalException e) {
      if (passesChecksum(dir.watermark())) {
        throw e;
      }
      return new JournalScan(dir, new Watermark(0, 0), Optional.of(describe(e)));
    }
    return new JournalScan(dir, mark, Optional.empty());
  }

  /** A watermark of a newer format passes its checksum, and a damaged one does not. */
  private static boolean passesChecksum(Path watermark) throws IOException {
    if (Files.notExists(watermark)) {
      return false;
    }
    ByteBuffer bytes = ByteBuffer.allocate(RecordFormat.PAYLOAD_AT).order(LITTLE_ENDIAN);
    try (FileChannel file = FileChannel.open(watermark, READ)) {
      return Disk.read(file, bytes, 0)
          && bytes.getInt(0) == RecordFormat.checksum(bytes, 0, bytes.capacity());
    }
  }

  /** If there is one, records may be missing from the end with nothing to show it. */
  public Optional<String> watermarkProblem() {
    return watermarkProblem;
  }

  /** Where the scan begins. Whether what came before is needed is for the caller to judge. */
  public long firstSeq() {
    return segments.isEmpty() ? 1 : segments.get(0).firstSeq();
  }

  /** The last record that is known to have been durable. The scan may find more. */
  public long provenSeq() {
    return Math.max(mark.seq(), segments.isEmpty() ? 0 : last().firstSeq() - 1);
  }

  /** The highest epoch used so far. */
  public long epoch() {
    return Math.max(mark.epoch(), segments.isEmpty() ? 0 : last().epoch());
  }

  private Segment last() {
    return segments.get(segments.size() - 1);
  }

  /** For each segment that the last run found a record in, the offset where its records end. */
  Map<Segment, Long> ends() {
    return Collections.unmodifiableMap(ends);
  }

  /**
   * May be repeated.
   *
   * @throws JournalException if a record is of a newer format
   */
  public void run(Visitor visitor) throws IOException {
    ends.clear();
    if (segments.isEmpty() && mark.seq() > 0) {
      visitor.lost(1, mark.seq(), describe(JournalException.missing(dir, 1, mark.seq())));
    }
    for (int at = 0; at < segments.size(); at++) {
      boolean isLast = at == segments.size() - 1;
      long limitSeq = isLast ? Long.MAX_VALUE : segments.get(at + 1).firstSeq() - 1;
      try (SegmentScanner scan = new SegmentScanner(segments.get(at))) {
        do {
          readValid(scan, limitSeq, visitor);
        } while (stepOverDamage(scan, isLast ? mark.seq() : limitSeq, limitSeq, visitor));
        if (isLast && scan.nextSeq() > mark.seq()) {
          noteTornTail(scan, visitor);
        }
      }
    }
  }

  private void readValid(SegmentScanner scan, long limitSeq, Visitor visitor) throws IOException {
    while (scan.nextSeq() <= limitSeq) {
      JournalRecord record = scan.next();
      if (record == null) {
        return;
      }
      ends.put(scan.segment(), scan.offset());
      visitor.record(record, scan.segment().historyId());
    }
  }

  /** Reports what a stopped scan has lost, and returns whether it has more to read. */
  private boolean stepOverDamage(
      SegmentScanner scan, long provenSeq, long limitSeq, Visitor visitor) throws IOException {
    long wanted = scan.nextSeq();
    boolean endIsKnown = limitSeq != Long.MAX_VALUE || watermarkProblem.isEmpty();
    if (endIsKnown && wanted > provenSeq) {
      return false;
    }
    Segment segment = scan.segment();
    if (Files.notExists(segment.directory())) {
      throw new JournalException(
          "journal segment " + segment.directory() + " was removed during the scan; try again");
    }
    RecordFinder.@Nullable Point next =
        RecordFinder.find(segment, ends.getOrDefault(segment, 0L), wanted, limitSeq);
    long lastLost = next == null ? provenSeq : next.seq() - 1;
    if (lastLost >= wanted) {
      visitor.lost(wanted, lastLost, describe(scan.loss(lastLost)));
    } else if (next != null) {
      visitor.damaged(
          "journal segment %s is damaged at offset %s, before record %s, though no record is lost"
              .formatted(segment.directory(), scan.offset(), wanted));
    }
    if (next != null) {
      scan.resumeAt(next.offset(), next.seq());
    }
    return next != null;
  }

  private static void noteTornTail(SegmentScanner scan, Visitor visitor) throws IOException {
    Path file = scan.segment().records();
    if (scan.stop() != SegmentScanner.Stop.SEALED && Files.exists(file)) {
      long bytes = Recovery.endOfData(file, scan.offset()) - scan.offset();
      if (bytes > 0) {
        visitor.tornTail(
            "%s bytes after record %s, at offset %s of %s, are a torn tail or a write in progress"
                .formatted(bytes, scan.nextSeq() - 1, scan.offset(), scan.segment().directory()));
      }
    }
  }

  /** Without the advice that follows the cause, which a list of problems would repeat. */
  private static String describe(JournalException e) {
    String message = String.valueOf(e.getMessage());
    return message.substring(0, message.lastIndexOf(';'));
  }

  /** Reads a snapshot on its checksums alone, since the record that vouches for it may be lost. */
  public static void read(Snapshot snapshot, Snapshot.ChunkConsumer chunks) throws IOException {
    try (FileChannel file = FileChannel.open(snapshot.file(), READ)) {
      SnapshotFormat.read(file, snapshot, chunks);
    }
  }

  /** Whether a snapshot was taken of the history that a record with this id belongs to. */
  public static boolean isOfHistory(Snapshot snapshot, long historyId) {
    return snapshot.historyId() == historyId;
  }
}
