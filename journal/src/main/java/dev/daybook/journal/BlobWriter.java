package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Appends blobs. {@link #sync} is for any thread, and the rest for the writer's.
 *
 * <p>A power cut can keep an unacknowledged record and lose its blob. Each start therefore writes
 * to a new file, whose name is durable before it is used: that address is never given out again.
 */
final class BlobWriter implements Closeable {
  private static final int REMEMBERED_BLOBS = 16_384;

  private final StateDirectory dir;
  private final Disk disk;
  private final long fileBytes;
  private final MessageDigest sha256;

  /** By digest, the least recently used first. */
  private final Map<String, BlobRef> recent = new LinkedHashMap<>(16, 0.75f, true);

  private long fileNumber;
  private long size;
  private @Nullable FileChannel file;
  private @Nullable IOException syncFailure;
  private volatile boolean unsynced;
  private volatile @Nullable OpenFile name;

  /**
   * Opens the blobs, and syncs the newest file, since a killed writer's surviving records may refer
   * to it.
   */
  BlobWriter(StateDirectory dir, Disk disk, long fileBytes) throws IOException {
    this.dir = dir;
    this.disk = disk;
    this.fileBytes = fileBytes;
    fileNumber = Blobs.fileNumbers(dir).stream().max(Long::compare).orElse(0L);
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java runtime has SHA-256", e);
    }
    if (fileNumber > 0) {
      disk.force(Blobs.file(dir, fileNumber));
      size = Files.size(Blobs.file(dir, fileNumber));
      name = OpenFile.at(Blobs.file(dir, fileNumber));
    }
  }

  BlobRef store(byte[] content) throws IOException {
    if (content.length > Blobs.MAX_BYTES) {
      throw new IOException(
          "a blob of %s bytes is over the limit of %s".formatted(content.length, Blobs.MAX_BYTES));
    }
    String digest = HexFormat.of().formatHex(sha256.digest(content));
    BlobRef ref = recent.get(digest);
    if (ref == null) {
      ref = append(content);
      recent.put(digest, ref);
      if (recent.size() > REMEMBERED_BLOBS) {
        recent.remove(recent.keySet().iterator().next());
      }
    }
    return ref;
  }

  /** Forgets what is stored, and returns an address above all of it. */
  long startAfresh() {
    recent.clear();
    return BlobRef.at(fileNumber, size, 0).address();
  }

  /** Any thread. */
  void requireInPlace() throws IOException {
    OpenFile current = name;
    if (current != null) {
      current.requireInPlace();
    }
  }

  private BlobRef append(byte[] content) throws IOException {
    FileChannel target = file == null || size >= fileBytes ? startFile() : file;
    BlobRef ref = BlobRef.at(fileNumber, size, Blobs.checksum(content));
    ByteBuffer entry =
        ByteBuffer.allocate(Blobs.HEADER_BYTES + content.length).order(LITTLE_ENDIAN);
    entry.putInt(ref.checksum()).putInt(content.length).put(content).flip();
    try {
      disk.write(target, entry, size);
    } catch (IOException e) {
      target.truncate(size);
      throw new IOException("cannot write to " + dir.blobs() + ": " + e.getMessage(), e);
    }
    size += entry.capacity();
    unsynced = true;
    return ref;
  }

  /** Syncs the old file first, so that only the newest can ever hold unsynced blobs. */
  private synchronized FileChannel startFile() throws IOException {
    sync();
    close();
    FileChannel next = FileAccess.OWNER.open(Blobs.file(dir, fileNumber + 1));
    try {
      disk.force(dir.blobs());
      name = OpenFile.at(Blobs.file(dir, fileNumber + 1));
    } catch (IOException e) {
      syncFailure = e;
      next.close();
      throw e;
    }
    fileNumber++;
    size = 0;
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
