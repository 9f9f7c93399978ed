package dev.daybook.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Writes the files of blobs. {@link #sync} is for any thread, and the rest for the writer's. A
 * file's name is durable before the file is used.
 */
final class BlobWriter implements Closeable {
  private final StateDirectory dir;
  private final Disk disk;

  private long end;
  private long openNumber;
  private @Nullable FileChannel file;
  private @Nullable IOException syncFailure;
  private volatile boolean unsynced;
  private volatile @Nullable OpenFile newest;

  /**
   * Opens the blobs, and syncs the newest file, since a killed writer's surviving records may refer
   * to it.
   */
  BlobWriter(StateDirectory dir, Disk disk) throws IOException {
    this.dir = dir;
    this.disk = disk;
    FileAccess.OWNER.createDirectory(dir.blobs());
    long number = Blobs.fileNumbers(dir).stream().max(Long::compare).orElse(0L);
    if (number > 0) {
      Path path = Blobs.file(dir, number);
      disk.force(path);
      end = BlobRef.at(number, Files.size(path), 0).address();
      newest = OpenFile.at(path);
    }
  }

  /** The address at which the newest file ends. */
  long end() {
    return end;
  }

  /** Any thread. */
  void requireInPlace() throws IOException {
    OpenFile current = newest;
    if (current != null) {
      current.requireInPlace();
    }
  }

  void write(long address, ByteBuffer bytes) throws IOException {
    BlobRef place = new BlobRef(address, 0);
    FileChannel target = file != null && openNumber == place.fileNumber() ? file : switchTo(place);
    long after = address + bytes.remaining();
    try {
      disk.write(target, bytes, place.offset());
    } catch (IOException e) {
      if (address >= end) {
        target.truncate(place.offset());
      }
      throw new IOException("cannot write to " + dir.blobs() + ": " + e.getMessage(), e);
    }
    end = Math.max(end, after);
    unsynced = true;
  }

  /** Syncs the old file first, so that only one can ever hold unsynced blobs. */
  private synchronized FileChannel switchTo(BlobRef place) throws IOException {
    sync();
    close();
    Path path = Blobs.file(dir, place.fileNumber());
    FileChannel next = FileAccess.OWNER.open(path);
    try {
      disk.force(dir.blobs());
      if (place.address() >= end) {
        newest = OpenFile.at(path);
      }
    } catch (IOException e) {
      syncFailure = e;
      next.close();
      throw e;
    }
    openNumber = place.fileNumber();
    file = next;
    return next;
  }

  /** Makes every blob stored so far durable. Once this has failed, it always fails. */
  synchronized void sync() throws IOException {
    if (syncFailure != null) {
      throw syncFailure;
    }
    if (unsynced && file != null) {
      unsynced = false;
      try {
        disk.force(file);
      } catch (IOException e) {
        syncFailure = e;
        throw e;
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    FileChannel old = file;
    file = null;
    if (old != null) {
      old.close();
    }
  }
}
