package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Reads the blobs that {@link Journal#store} wrote, from any thread or process of their owner. */
public final class Blobs {
  public static final int MAX_BYTES = 16 << 20;

  /** A blob's checksum, then its length. */
  static final int HEADER_BYTES = 8;

  private static final Pattern NAME = Pattern.compile("(\\d{10})\\.blobs");

  private Blobs() {}

  /**
   * Returns exactly the bytes that were stored.
   *
   * @throws JournalException if they are damaged or gone
   */
  public static byte[] read(StateDirectory dir, BlobRef ref) throws IOException {
    Path path = file(dir, ref.fileNumber());
    try (FileChannel file = FileChannel.open(path, READ)) {
      ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(LITTLE_ENDIAN);
      if (!Disk.read(file, header, ref.offset())) {
        throw unreadable(path, ref, "the file is cut short");
      }
      int length = header.getInt(Integer.BYTES);
      if (header.getInt(0) != ref.checksum() || length < 0 || length > MAX_BYTES) {
        throw unreadable(path, ref, "its header is damaged");
      }
      byte[] content = new byte[length];
      if (!Disk.read(file, ByteBuffer.wrap(content), ref.offset() + HEADER_BYTES)
          || checksum(content) != ref.checksum()) {
        throw unreadable(path, ref, "its content is damaged");
      }
      return content;
    } catch (NoSuchFileException e) {
      throw unreadable(path, ref, "the file is missing");
    }
  }

  /** Without repeats, and each file's in the order of their offsets. */
  static Map<Long, List<BlobRef>> byFile(Stream<BlobRef> refs) {
    return refs.distinct()
        .sorted(Comparator.comparingLong(BlobRef::address))
        .collect(Collectors.groupingBy(BlobRef::fileNumber));
  }

  /** Where a blob ends. With a damaged header that is not known, and may be anywhere. */
  static long endOf(FileChannel file, BlobRef ref) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(LITTLE_ENDIAN);
    boolean isSound =
        Disk.read(file, header, ref.offset())
            && header.getInt(0) == ref.checksum()
            && header.getInt(Integer.BYTES) >= 0;
    return isSound ? ref.offset() + HEADER_BYTES + header.getInt(Integer.BYTES) : Long.MAX_VALUE;
  }

  static Path file(StateDirectory dir, long number) {
    return dir.blobs().resolve(String.format(Locale.ROOT, "%010d.blobs", number));
  }

  static List<Long> fileNumbers(StateDirectory dir) throws IOException {
    try (Stream<Path> files = Files.list(dir.blobs())) {
      return files
          .map(path -> NAME.matcher(path.getFileName().toString()))
          .filter(Matcher::matches)
          .map(name -> Long.parseLong(name.group(1)))
          .toList();
    }
  }

  /** Covers the length too, so that a run of zeros is not a valid empty blob. */
  static int checksum(byte[] content) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(Integer.BYTES).order(LITTLE_ENDIAN).putInt(0, content.length));
    crc.update(content);
    return (int) crc.getValue();
  }

  private static JournalException unreadable(Path path, BlobRef ref, String reason) {
    return new JournalException(
        "the blob at offset %s of %s cannot be read: %s".formatted(ref.offset(), path, reason));
  }
}
