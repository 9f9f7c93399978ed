package dev.daybook.journal;

import dev.daybook.journal.Journal.Room;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts each record in the current segment, keeps the reserve, and rolls. For the writer thread. */
final class Appender implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  /** Room for the largest record, and after it for a restart to create its segment. */
  private static final long MINIMUM_BYTES =
      SegmentWriter.footprint(Journal.MAX_RECORD_BYTES) + SegmentWriter.CREATION_BYTES;

  /** A sync that covers newly allocated blocks is slow, so they are allocated in steps. */
  private static final long STEP_BYTES = 1 << 20;

  /** A full file system is slow to refuse a write, so it is not asked at every command. */
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final StateDirectory dir;
  private final Disk disk;
  private final Limits limits;
  private final Committer committer;
  private SegmentWriter writer;
  private long rollAtBytes;
  private long retryAtNanos = System.nanoTime();
  private String shortage = "";

  Appender(
      StateDirectory dir, Disk disk, Limits limits, Committer committer, SegmentWriter writer) {
    this.dir = dir;
    this.disk = disk;
    this.limits = limits;
    this.committer = committer;
    this.writer = writer;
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

  long append(ByteBuffer payload) {
    if (writer.size() >= rollAtBytes) {
      roll();
    }
    try {
      writer.zeroAhead(SegmentWriter.footprint(payload.remaining()));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write to " + dir.journal() + ": " + e.getMessage(), e);
    }
    long seq = committer.appendedSeq() + 1;
    writer.append(seq, payload);
    committer.appended(seq);
    return seq;
  }

  void roll() {
    long nextSeq = committer.appendedSeq() + 1;
    if (nextSeq == writer.segment().firstSeq() || room() != Room.PLENTY) {
      return;
    }
    // A segment's existence proves the records before it, so those must be durable first.
    committer.sync();
    committer.wake();
    if (committer.hasFailed()) {
      return;
    }
    try {
      SegmentWriter next = tryCreate(Segment.fresh(dir, writer.segment().epoch(), nextSeq));
      if (next == null) {
        rollAtBytes = Math.max(rollAtBytes, writer.size() + limits.reserveBytes());
        return;
      }
      SegmentWriter old = writer;
      writer = next;
      rollAtBytes = limits.segmentBytes();
      committer.switchTo(next);
      old.seal();
    } catch (IOException e) {
      committer.fail(e);
    }
  }

  /** A segment with its whole reserve, or null and no trace of it if the disk lacks the room. */
  private @Nullable SegmentWriter tryCreate(Segment segment) throws IOException {
    SegmentWriter next = null;
    try {
      next = SegmentWriter.create(dir, segment, disk);
      next.zeroAhead(limits.reserveBytes());
      return next;
    } catch (IOException e) {
      LOG.warn(
          "The journal stays in its segment for now, as it cannot start another: {}",
          e.getMessage());
      if (next != null) {
        next.close();
      }
      segment.delete();
      disk.force(dir.journal());
      return null;
    }
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }
}
