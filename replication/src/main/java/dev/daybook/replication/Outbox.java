package dev.daybook.replication;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/** What the backend has written and has yet to be sent. One thread fills it, and one empties it. */
final class Outbox {
  /** A batch ends with the record or the piece that takes it past this. */
  private static final int BATCH_BYTES = 1 << 20;

  /**
   * One batch's worth.
   *
   * @param ticket the flush that is complete once this is committed, or else an earlier one
   */
  record Load(
      List<Proposal.BlobPiece> blobs,
      List<ByteBuffer> records,
      long sharingBoundary,
      long ticket) {}

  private final Queue<Proposal.BlobPiece> blobs = new ArrayDeque<>();
  private final Queue<ByteBuffer> records = new ArrayDeque<>();
  private long sharingBoundary;
  private long takenBoundary;
  private long ticket;
  private long takenTicket;
  private boolean isFlushed;

  synchronized void addBlob(long address, ByteBuffer bytes) {
    for (int at = 0; at < bytes.remaining(); at += BATCH_BYTES) {
      int length = Math.min(BATCH_BYTES, bytes.remaining() - at);
      blobs.add(new Proposal.BlobPiece(address + at, bytes.slice(bytes.position() + at, length)));
    }
  }

  synchronized void addRecord(ByteBuffer payload) {
    records.add(ByteBuffer.allocate(payload.remaining()).put(payload.duplicate()).flip());
  }

  synchronized void setSharingBoundary(long address) {
    sharingBoundary = address;
  }

  synchronized void flush(long newTicket) {
    if (newTicket > ticket || !records.isEmpty()) {
      ticket = Math.max(ticket, newTicket);
      isFlushed = true;
      notifyAll();
    }
  }

  /** Waits for a flush, but only for so long. Blobs come before the records that follow them. */
  synchronized Load take(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!isFlushed && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    List<Proposal.BlobPiece> someBlobs = new ArrayList<>();
    List<ByteBuffer> someRecords = new ArrayList<>();
    int bytes = 0;
    while (bytes < BATCH_BYTES && !blobs.isEmpty()) {
      bytes += Long.BYTES + Integer.BYTES + blobs.element().bytes().remaining();
      someBlobs.add(blobs.remove());
    }
    while (bytes < BATCH_BYTES && !records.isEmpty()) {
      bytes += Integer.BYTES + records.element().remaining();
      someRecords.add(records.remove());
    }
    isFlushed = !blobs.isEmpty() || !records.isEmpty();
    if (!isFlushed) {
      takenTicket = ticket;
      takenBoundary = sharingBoundary;
    }
    return new Load(someBlobs, someRecords, takenBoundary, takenTicket);
  }
}
