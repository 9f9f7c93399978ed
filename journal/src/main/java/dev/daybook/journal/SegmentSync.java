package dev.daybook.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import net.openhft.chronicle.core.io.IOTools;
import org.jspecify.annotations.Nullable;

/**
 * Syncs a segment's new records. Each append also changes Chronicle's header and index, which
 * recovery does not read, so a sync of the whole file is three writes where one will do. Java syncs
 * a range only through a writable mapping, which nothing here touches. For one thread at a time.
 */
final class SegmentSync implements Closeable {
  private final FileChannel file;
  private final Disk disk;
  private @Nullable MappedByteBuffer zeros;
  private long zerosFrom;
  private long syncedTo;

  SegmentSync(FileChannel file, Disk disk) {
    this.file = file;
    this.disk = disk;
  }

  /** Makes all before {@code end} durable. New zeros are synced whole, so they get their blocks. */
  void force(long end, long zeroedTo) throws IOException {
    if (zeros != null && zerosFrom + zeros.capacity() == zeroedTo) {
      disk.force(zeros, Math.toIntExact(syncedTo - zerosFrom), Math.toIntExact(end - syncedTo));
    } else {
      disk.force(file);
      close();
      zeros = file.map(FileChannel.MapMode.READ_WRITE, end, zeroedTo - end);
      zerosFrom = end;
    }
    syncedTo = end;
  }

  /** Left to the collector, a mapping would keep a removed segment's blocks. */
  @Override
  public void close() {
    if (zeros != null) {
      IOTools.clean(zeros);
      zeros = null;
    }
  }
}
