package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.READ;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** Reads one segment's valid records in order, without Chronicle. For one thread at a time. */
final class SegmentScanner implements Closeable {
  /** What the scan found where it expected a record. */
  enum Stop {
    SEALED("the segment is sealed"),
    UNWRITTEN("nothing is written there"),
    CUT_SHORT("the file is cut short or missing"),
    INCOMPLETE("an incomplete record"),
    BAD_LENGTH("an impossible length"),
    BAD_CHECKSUM("a wrong checksum"),
    OUT_OF_SEQUENCE("a record out of sequence");

    final String description;

    Stop(String description) {
      this.description = description;
    }
  }

  // A follower at the end reads little at a time; a long scan soon reads a lot.
  private static final int FIRST_READ_BYTES = 8 << 10;
  private static final int MAX_READ_BYTES = 256 << 10;

  private final Segment segment;
  private @Nullable FileChannel file;
  private ByteBuffer window = ByteBuffer.allocate(0);
  private long windowOffset;
  private int readBytes = FIRST_READ_BYTES;
  private long nextSeq;
  private long afterLastRecord;
  private long offset;
  private Stop stop = Stop.UNWRITTEN;

  SegmentScanner(Segment segment) {
    this.segment = segment;
    this.nextSeq = segment.firstSeq();
  }

  Segment segment() {
    return segment;
  }

  long nextSeq() {
    return nextSeq;
  }

  /** Where the last call to {@link #next} ended: after its record, or at what stopped it. */
  long offset() {
    return offset;
  }

  /** Why {@link #next} last returned null. */
  Stop stop() {
    return stop;
  }

  /** Goes on from a record that was found beyond damage. */
  void resumeAt(long recordOffset, long seq) {
    afterLastRecord = recordOffset;
    nextSeq = seq;
  }

  /** Drops what was read ahead, which the writer may since have changed. */
  void forgetReadAhead() {
    window.limit(0);
    readBytes = FIRST_READ_BYTES;
  }

  /** The next record, or null if there is no valid one for now. */
  @Nullable JournalRecord next() throws IOException {
    // Chronicle's metadata has no checksum, so only a valid record moves the scan on for good.
    offset = afterLastRecord;
    while (load(RecordFormat.WORD_BYTES)) {
      int word = window.getInt(index());
      int length = word & RecordFormat.LENGTH_MASK;
      if (word == 0) {
        return stopAt(Stop.UNWRITTEN);
      }
      if ((word & RecordFormat.INCOMPLETE) != 0) {
        return stopAt(word == RecordFormat.SEAL ? Stop.SEALED : Stop.INCOMPLETE);
      }
      boolean metadata = (word & RecordFormat.METADATA) != 0;
      if (metadata
          ? length > RecordFormat.MAX_METADATA_BYTES
          : length < RecordFormat.PAYLOAD_AT || length > RecordFormat.MAX_BYTES) {
        return stopAt(Stop.BAD_LENGTH);
      }
      if (!load(RecordFormat.WORD_BYTES + length)) {
        break;
      }
      if (!metadata) {
        return record(index() + RecordFormat.WORD_BYTES, length);
      }
      offset += RecordFormat.documentBytes(length);
    }
    return stopAt(Stop.CUT_SHORT);
  }

  private @Nullable JournalRecord record(int start, int length) throws JournalException {
    if (window.getInt(start) != RecordFormat.checksum(window, start, length)) {
      return stopAt(Stop.BAD_CHECKSUM);
    }
    int format = Byte.toUnsignedInt(window.get(start + RecordFormat.VERSION_AT));
    if (format != RecordFormat.VERSION) {
      throw JournalException.newerFormat(
          "record %s at offset %s of %s".formatted(nextSeq, offset, segment.directory()), format);
    }
    if (window.getLong(start + RecordFormat.SEQ_AT) != nextSeq
        || window.getInt(start + RecordFormat.EPOCH_AT) != segment.epoch()) {
      return stopAt(Stop.OUT_OF_SEQUENCE);
    }
    offset += RecordFormat.documentBytes(length);
    afterLastRecord = offset;
    return new JournalRecord(
        nextSeq++,
        segment.epoch(),
        window.slice(start + RecordFormat.PAYLOAD_AT, length - RecordFormat.PAYLOAD_AT));
  }

  private @Nullable JournalRecord stopAt(Stop reason) {
    stop = reason;
    forgetReadAhead();
    return null;
  }

  /** The error for a scan that stopped although the records up to {@code lastSeq} were durable. */
  JournalException loss(long lastSeq) {
    return stop == Stop.SEALED
        ? JournalException.missingAfter(segment, offset, nextSeq, lastSeq)
        : JournalException.damaged(segment, offset, stop.description, nextSeq, lastSeq);
  }

  private int index() {
    return (int) (offset - windowOffset);
  }

  /** Brings the bytes at the offset into the window, and returns false if the file lacks them. */
  private boolean load(int count) throws IOException {
    return (offset >= windowOffset && offset + count <= windowOffset + window.limit())
        || refill(count);
  }

  private boolean refill(int count) throws IOException {
    if (file == null) {
      try {
        file = FileChannel.open(segment.records(), READ);
      } catch (NoSuchFileException e) {
        return false;
      }
    }
    int size = Math.max(count, readBytes);
    if (size > window.capacity()) {
      window = ByteBuffer.allocate(size).order(LITTLE_ENDIAN);
    }
    readBytes = Math.min(2 * readBytes, MAX_READ_BYTES);
    windowOffset = offset;
    Disk.read(file, window.clear().limit(size), offset);
    return window.flip().limit() >= count;
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
