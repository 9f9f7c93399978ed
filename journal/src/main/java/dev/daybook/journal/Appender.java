package dev.daybook.journal;

import dev.daybook.journal.Journal.Room;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Puts each record in the current segment, keeps the reserve, and rolls. For the writer thread. */
final class Appender implements Closeable {
  /** Room for the largest record, and after it for a restart to create its segment. */
  private static final long MINIMUM_BYTES =
      SegmentWriter.footprint(Journal.MAX_RECORD_BYTES) + SegmentWriter.CREATION_BYTES;

  /** A sync that covers newly allocated blocks is slow, so they are allocated in steps. */
  private static final long STEP_BYTES = 1 << 20;

  /** A full file system is slow to refuse a write, so it is not asked at every command. */
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final StateDirectory dir;
  private final SegmentSizes limits;
  private final Committer committer;
  private final SpareSegment spare;
  private SegmentWriter writer;
  private long firstSeq;
  private boolean spareOrdered;
  private volatile long segmentBytes;
  private final AtomicLong appendedBytes = new AtomicLong();
  private long rollAtBytes;
  private long retryAtNanos = System.nanoTime();
  private String shortage = "";

  Appender(
      StateDirectory dir,
      Disk disk,
      SegmentSizes limits,
      Committer committer,
      SegmentWriter writer) {
    this.dir = dir;
    this.limits = limits;
    this.committer = committer;
    this.writer = writer;
    spare =
        new SpareSegment(dir, disk, writer.segment().lineage(), limits.reserveBytes() + STEP_BYTES);
    firstSeq = writer.segment().firstSeq();
    rollAtBytes = limits.segmentBytes();
  }

  Room room() {
    if (committer.hasFailed()) {
      return Room.NONE;
    }
    if (writer.zeroedAhead() < limits.reserveBytes() && System.nanoTime() - retryAtNanos >= 0) {
      try {
        writer.zeroAhead(limits.reserveBytes() + STEP_BYTES);
      } catch (IOException e) {
        shortage = "cannot write to " + dir.journal() + ": " + e.getMessage();
        retryAtNanos = System.nanoTime() + RETRY_NANOS;
      }
    }
    if (writer.zeroedAhead() >= limits.reserveBytes()) {
      return Room.PLENTY;
    }
    return writer.zeroedAhead() >= MINIMUM_BYTES ? Room.RESERVE : Room.NONE;
  }

  Optional<String> shortage() {
    return room() == Room.PLENTY
        ? Optional.empty()
        : Optional.of(committer.hasFailed() ? "the journal could not be synced" : shortage);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The roll takes the spare.
  long append(ByteBuffer payload) {
    try {
      // Chronicle writes to mapped memory, where an immutable file is a fatal signal.
      writer.requireInPlace();
    } catch (IOException e) {
      committer.fail(e);
      throw new UncheckedIOException(e.getMessage(), e);
    }
    if (writer.size() >= rollAtBytes) {
      roll();
    } else if (!spareOrdered
        && writer.size() >= rollAtBytes - limits.segmentBytes() / 4
        && room() == Room.PLENTY) {
      spareOrdered = true;
      spare.prepare();
    }
    try {
      writer.zeroAhead(SegmentWriter.footprint(payload.remaining()));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write to " + dir.journal() + ": " + e.getMessage(), e);
    }
    long seq = committer.appendedSeq() + 1;
    writer.append(seq, payload);
    committer.appended(seq);
    segmentBytes = writer.size();
    appendedBytes.addAndGet(payload.remaining());
    return seq;
  }

  /** Any thread. */
  long appendedBytes() {
    return appendedBytes.get();
  }

  /** Any thread. */
  long segmentBytes() {
    return segmentBytes;
  }

  /** Any thread. */
  void prepareRoll() {
    spare.prepare().join();
  }

  void roll() {
    long nextSeq = committer.appendedSeq() + 1;
    if (nextSeq == firstSeq || room() != Room.PLENTY) {
      return;
    }
    spareOrdered = false;
    SegmentWriter next = spare.take().orElse(null);
    if (next == null) {
      rollAtBytes = Math.max(rollAtBytes, writer.size() + limits.reserveBytes());
      return;
    }
    committer.roll(next);
    writer = next;
    firstSeq = nextSeq;
    segmentBytes = 0;
    rollAtBytes = limits.segmentBytes();
  }

  @Override
  public void close() {
    spare.close();
  }
}
