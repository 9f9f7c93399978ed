package dev.daybook.journal;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * What a start finds at the end of the journal. {@link #inspect} only reads, so a refused directory
 * is left untouched. It scans the last segment alone: the others were synced before it was created.
 *
 * <pre>
 * Valid records        Then comes         Verdict
 * -------------------  -----------------  -------------------------------------------
 * no segment, mark 0                      a new journal
 * no segment, mark 1+                     refuse: a segment is missing
 * end below the mark   the seal           refuse: the next segment is missing
 * end below the mark   anything else      refuse: acknowledged records are damaged
 * reach the mark       the seal, or zeros keep them all
 * reach the mark       anything else      keep them all, drop the torn tail and say so
 * any                  a newer format     refuse
 * </pre>
 *
 * @param epoch the highest epoch used so far
 * @param lastSeq the last record that is kept
 * @param empty the segments after the tail, which hold no valid record
 */
record Recovery(
    long epoch, long lastSeq, Optional<String> dropped, Optional<Tail> tail, List<Segment> empty) {
  /**
   * The last segment that holds a record.
   *
   * @param syncedEnd the offset up to which the watermark vouches for it
   * @param end the offset up to which it is kept
   */
  record Tail(Segment segment, long syncedEnd, long end) {}

  static Recovery inspect(StateDirectory dir) throws IOException {
    Watermark mark = Watermark.read(dir);
    List<Segment> segments = Segment.list(dir);
    if (segments.isEmpty()) {
      if (mark.seq() > 0) {
        throw JournalException.missing(dir, 1, mark.seq());
      }
      return new Recovery(mark.epoch(), 0, Optional.empty(), Optional.empty(), List.of());
    }
    Segment last = segments.get(segments.size() - 1);
    try (SegmentScanner scan = new SegmentScanner(last)) {
      Tail tail = scanToEnd(scan, mark.seq());
      long lastSeq = scan.nextSeq() - 1;
      long epoch = Math.max(mark.epoch(), last.epoch());
      Optional<Tail> kept =
          lastSeq >= last.firstSeq() ? Optional.of(tail) : unsealedTail(segments, lastSeq);
      List<Segment> empty =
          segments.stream().filter(segment -> segment.firstSeq() > lastSeq).toList();
      return new Recovery(epoch, lastSeq, describeTornTail(scan), kept, empty);
    }
  }

  private static Tail scanToEnd(SegmentScanner scan, long durableSeq) throws IOException {
    long syncedEnd = 0;
    for (JournalRecord record = scan.next(); record != null; record = scan.next()) {
      if (record.seq() <= durableSeq) {
        syncedEnd = scan.offset();
      }
    }
    if (scan.nextSeq() <= durableSeq) {
      throw scan.loss(durableSeq);
    }
    return new Tail(scan.segment(), syncedEnd, scan.offset());
  }

  /** A crash in the middle of a roll leaves an empty segment, and the one before it unsealed. */
  private static Optional<Tail> unsealedTail(List<Segment> segments, long lastSeq)
      throws IOException {
    Optional<Segment> before = Segment.holding(segments, lastSeq);
    if (before.isEmpty() || before.get().isSealed()) {
      return Optional.empty();
    }
    try (SegmentScanner scan = new SegmentScanner(before.get())) {
      return Optional.of(scanToEnd(scan, lastSeq));
    }
  }

  private static Optional<String> describeTornTail(SegmentScanner scan) throws IOException {
    Path file = scan.segment().records();
    if (scan.stop() == SegmentScanner.Stop.SEALED || Files.notExists(file)) {
      return Optional.empty();
    }
    long tornBytes = endOfData(file, scan.offset()) - scan.offset();
    return tornBytes == 0
        ? Optional.empty()
        : Optional.of(
            "Dropped a torn tail of %s bytes after record %s, past the durable watermark, at offset %s of %s."
                .formatted(
                    tornBytes, scan.nextSeq() - 1, scan.offset(), scan.segment().directory()));
  }

  /** Pages reach the disk in any order, so there may be data beyond a run of zeros. */
  static long endOfData(Path path, long from) throws IOException {
    byte[] zeros = new byte[64 << 10];
    ByteBuffer piece = ByteBuffer.allocate(zeros.length);
    long end = from;
    try (FileChannel file = FileChannel.open(path, READ)) {
      for (long at = from; at < file.size(); at += zeros.length) {
        Disk.read(file, piece.clear(), at);
        int length = piece.position();
        if (!Arrays.equals(piece.array(), 0, length, zeros, 0, length)) {
          while (piece.get(length - 1) == 0) {
            length--;
          }
          end = at + length;
        }
      }
    }
    return end;
  }

  /** Makes the kept records durable, and frees the rest of their segment. Safe to repeat. */
  void settleTail(Disk disk) throws IOException {
    for (Segment segment : empty) {
      // The directory stays until its successor exists, as its name says where the journal ends.
      Files.deleteIfExists(segment.records());
      Files.deleteIfExists(segment.metadata());
    }
    if (tail.isEmpty()) {
      return;
    }
    Tail last = tail.get();
    try (FileChannel file = FileChannel.open(last.segment().records(), READ, WRITE)) {
      // After a failed sync the kernel may hold pages as clean that never reached the disk.
      disk.rewrite(file, last.syncedEnd(), last.end());
      disk.force(file);
    }
    last.segment().seal(last.end(), disk);
  }

  /** Keeps idle restarts from piling up segments. Call once the new segment exists. */
  void removeEmptySegmentsBut(Segment successor) throws IOException {
    for (Segment segment : empty) {
      if (!segment.equals(successor)) {
        segment.delete();
      }
    }
  }
}
