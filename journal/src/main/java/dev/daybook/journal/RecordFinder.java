package dev.daybook.journal;

import static dev.daybook.journal.RecordFormat.PAYLOAD_AT;
import static dev.daybook.journal.RecordFormat.WORD_BYTES;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** Finds where a segment's records go on after damage, trying each byte as the start of one. */
final class RecordFinder {
  private static final int WINDOW_BYTES = 256 << 10;
  private static final int HEAD_BYTES = WORD_BYTES + PAYLOAD_AT;

  record Point(long offset, long seq) {}

  private RecordFinder() {}

  /** The first record from an offset on with the segment's epoch and a number in a range. */
  static @Nullable Point find(Segment segment, long from, long minSeq, long maxSeq)
      throws IOException {
    if (Files.notExists(segment.records())) {
      return null;
    }
    ByteBuffer window = ByteBuffer.allocate(WINDOW_BYTES + HEAD_BYTES).order(LITTLE_ENDIAN);
    try (FileChannel file = FileChannel.open(segment.records(), READ)) {
      for (long start = from; start < file.size(); start += WINDOW_BYTES) {
        Disk.read(file, window.clear(), start);
        for (int at = 0; at < WINDOW_BYTES && at + HEAD_BYTES <= window.position(); at++) {
          int length = window.getInt(at);
          if (length < PAYLOAD_AT || length > RecordFormat.MAX_BYTES) {
            continue;
          }
          long seq = window.getLong(at + WORD_BYTES + RecordFormat.SEQ_AT);
          if (window.getInt(at + WORD_BYTES + RecordFormat.EPOCH_AT) == segment.epoch()
              && seq >= minSeq
              && seq <= maxSeq
              && passesChecksum(file, start + at + WORD_BYTES, length)) {
            return new Point(start + at, seq);
          }
        }
      }
    }
    return null;
  }

  private static boolean passesChecksum(FileChannel file, long offset, int length)
      throws IOException {
    ByteBuffer record = ByteBuffer.allocate(length).order(LITTLE_ENDIAN);
    return Disk.read(file, record, offset)
        && record.getInt(0) == RecordFormat.checksum(record, 0, length);
  }
}
