package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Set;
import java.util.TreeSet;

/** The blob files that a snapshot, or any record after it, may refer to. For one thread. */
public final class BlobsInUse {
  private final long allFrom;
  private final Set<Long> older = new TreeSet<>();

  BlobsInUse(long allFrom) {
    this.allFrom = allFrom;
  }

  /** Notes a blob that the snapshot refers to. */
  public void add(BlobRef ref) {
    if (ref.fileNumber() < allFrom) {
      older.add(ref.fileNumber());
    }
  }

  boolean includes(long fileNumber) {
    return fileNumber >= allFrom || older.contains(fileNumber);
  }

  ByteBuffer encode() {
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * (1 + older.size())).order(LITTLE_ENDIAN);
    bytes.putLong(allFrom);
    older.forEach(bytes::putLong);
    return bytes.flip();
  }

  static BlobsInUse decode(ByteBuffer bytes) {
    LongBuffer numbers = bytes.slice().order(LITTLE_ENDIAN).asLongBuffer();
    BlobsInUse blobs = new BlobsInUse(numbers.hasRemaining() ? numbers.get() : 0);
    while (numbers.hasRemaining()) {
      blobs.older.add(numbers.get());
    }
    return blobs;
  }
}
