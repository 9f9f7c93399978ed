package dev.daybook.journal;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Erases the blobs that nothing refers to any more. A file with none in use is removed, and in the
 * others all that lies between those in use becomes zeros. For one thread, which is not the
 * writer's.
 */
public final class BlobEraser {
  private static final int PIECE_BYTES = 64 << 10;

  /** Blobs only ever fall out of use, so a file that still looks like this has nothing to erase. */
  private record Erased(int blobsInUse, long end) {}

  private final StateDirectory dir;
  private final Map<Long, Erased> erased = new HashMap<>();

  public BlobEraser(StateDirectory dir) {
    this.dir = dir;
  }

  /**
   * Safe to interrupt at any point, and to repeat.
   *
   * @param boundary from {@link Journal#closeBlobsToSharing}; later blobs are left alone
   * @param inUse every blob before it that is still referred to
   */
  public void eraseAllBut(Stream<BlobRef> inUse, long boundary) throws IOException {
    BlobRef end = new BlobRef(boundary, 0);
    Map<Long, List<BlobRef>> byFile = Blobs.byFile(inUse);
    for (long number : Blobs.fileNumbers(dir)) {
      List<BlobRef> kept = byFile.getOrDefault(number, List.of());
      Path file = Blobs.file(dir, number);
      // The newest file stays, as it says which addresses have been given out.
      if (number < end.fileNumber() && kept.isEmpty()) {
        Files.delete(file);
        erased.remove(number);
      } else if (number <= end.fileNumber()) {
        Erased wanted =
            new Erased(kept.size(), number < end.fileNumber() ? Long.MAX_VALUE : end.offset());
        if (!wanted.equals(erased.get(number))) {
          eraseBetween(file, kept, wanted.end);
          erased.put(number, wanted);
        }
      }
    }
  }

  private static void eraseBetween(Path path, List<BlobRef> kept, long end) throws IOException {
    try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
      long limit = Math.min(end, file.size());
      long from = 0;
      for (BlobRef ref : kept) {
        zero(file, from, Math.min(ref.offset(), limit));
        from = Blobs.endOf(file, ref);
      }
      zero(file, from, limit);
      file.force(false);
    }
  }

  /** Reads first, so that what is zero already, or a hole, is not written. */
  private static void zero(FileChannel file, long from, long to) throws IOException {
    for (long at = from; at < to; at += PIECE_BYTES) {
      ByteBuffer found = ByteBuffer.allocate((int) Math.min(PIECE_BYTES, to - at));
      ByteBuffer zeros = ByteBuffer.allocate(found.capacity());
      Disk.read(file, found, at);
      if (!found.clear().equals(zeros)) {
        Disk.REAL.write(file, zeros, at);
      }
    }
  }
}
