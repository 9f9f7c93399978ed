package dev.daybook.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Writes records into a {@link DirectoryCopy} one by one, under their old numbers. They keep their
 * history ids until {@link #fork}, so that a cursor from before that point stays good. For one
 * thread.
 */
public final class RecordCopier implements AutoCloseable {
  private final StateDirectory target;
  private @Nullable SegmentWriter writer;
  private long lastSeq;
  private long epoch = 1;
  private long originalHistoryId;
  private boolean forked;
  private boolean needsSegment = true;

  public RecordCopier(DirectoryCopy copy, long firstSeq) {
    target = copy.target();
    lastSeq = firstSeq - 1;
  }

  /** From the next record on, the copy's history is not the original's. */
  public void fork() {
    needsSegment |= !forked;
    forked = true;
  }

  /** Appends the next record of the original, or a payload that takes its place. */
  public void copy(JournalRecord record, long historyId, ByteBuffer payload) throws IOException {
    if (record.seq() != lastSeq + 1) {
      throw new IllegalArgumentException("record " + record.seq() + " cannot follow " + lastSeq);
    }
    needsSegment |= record.epoch() != epoch || historyId != originalHistoryId;
    epoch = record.epoch();
    originalHistoryId = historyId;
    append(payload);
  }

  /** Appends a record that the original does not have, which forks the history. */
  public void add(ByteBuffer payload) throws IOException {
    fork();
    append(payload);
  }

  private void append(ByteBuffer payload) throws IOException {
    SegmentWriter segment =
        writer == null || needsSegment || writer.size() >= SegmentSizes.DEFAULT.segmentBytes()
            ? startSegment()
            : writer;
    segment.zeroAhead(SegmentWriter.footprint(payload.remaining()));
    segment.append(++lastSeq, payload);
  }

  private SegmentWriter startSegment() throws IOException {
    close();
    Lineage lineage = forked ? Lineage.fresh(epoch) : new Lineage(epoch, originalHistoryId);
    writer = SegmentWriter.create(target, Segment.of(target, lineage, lastSeq + 1), Disk.REAL);
    needsSegment = false;
    return writer;
  }

  public long lastSeq() {
    return lastSeq;
  }

  /** Seals the segment that is being written. */
  @Override
  public void close() throws IOException {
    SegmentWriter open = writer;
    writer = null;
    if (open != null) {
      open.seal();
    }
  }
}
