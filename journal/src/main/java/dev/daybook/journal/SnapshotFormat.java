package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32C;

/** The bytes of a snapshot file: a header, chunks, and an end marker. All are little-endian. */
final class SnapshotFormat {
  /** Checksum, format, sequence number, history id and time. */
  private static final int HEADER_BYTES = 29;

  /** A chunk's checksum, then its length. The end marker's length has its bits inverted. */
  private static final int FRAME_BYTES = 8;

  private static final int MAX_CHUNK_BYTES = 64 << 20;

  /** Much unsynced data on the same disk would hold up the journal's own syncs. */
  private static final long SYNC_EVERY_BYTES = 8 << 20;

  private SnapshotFormat() {}

  static void write(FileChannel file, Snapshot snapshot, Snapshot.Content content)
      throws IOException {
    append(file, header(snapshot));
    content.writeTo(
        chunk -> {
          if (chunk.remaining() > MAX_CHUNK_BYTES) {
            throw snapshot.unusable("a chunk is over the limit of " + MAX_CHUNK_BYTES + " bytes");
          }
          long start = file.size();
          appendFrame(file, chunk.remaining(), chunk);
          if (file.size() / SYNC_EVERY_BYTES > start / SYNC_EVERY_BYTES) {
            file.force(false);
          }
        });
    appendFrame(file, ~0, ByteBuffer.allocate(0));
  }

  /** What the end marker holds, if anything, is checked and passed over. */
  static void read(FileChannel file, Snapshot snapshot, Snapshot.ChunkConsumer consumer)
      throws IOException {
    checkHeader(file, snapshot);
    ByteBuffer frame = ByteBuffer.allocate(FRAME_BYTES).order(LITTLE_ENDIAN);
    ByteBuffer chunk = ByteBuffer.allocate(0);
    for (long at = HEADER_BYTES; Disk.read(file, frame.clear(), at); ) {
      int length = frame.getInt(Integer.BYTES);
      int bytes = length < 0 ? ~length : length;
      if (bytes > MAX_CHUNK_BYTES) {
        throw snapshot.unusable("it is damaged at offset " + at + " (an impossible length)");
      }

      chunk = bytes > chunk.capacity() ? ByteBuffer.allocate(bytes) : chunk;
      if (!Disk.read(file, chunk.clear().limit(bytes), at + FRAME_BYTES)) {
        break;
      }
      if (frame.getInt(0) != checksum(at, length, chunk.flip())) {
        throw snapshot.unusable("it is damaged at offset " + at + " (a wrong checksum)");
      }
      if (length < 0) {
        return;
      }
      consumer.accept(chunk.slice());
      at += FRAME_BYTES + bytes;
    }
    throw snapshot.unusable("it is cut short");
  }

  private static void checkHeader(FileChannel file, Snapshot snapshot) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(LITTLE_ENDIAN);
    if (!Disk.read(file, header, 0)) {
      throw snapshot.unusable("it is cut short");
    }
    if (header.getInt(0) != RecordFormat.checksum(header, 0, HEADER_BYTES)) {
      throw snapshot.unusable("it is damaged at offset 0 (a wrong checksum)");
    }
    int format = Byte.toUnsignedInt(header.get(RecordFormat.VERSION_AT));
    if (format != RecordFormat.VERSION) {
      throw JournalException.newerFormat("snapshot " + snapshot.file(), format);
    }
    if (!header.flip().equals(header(snapshot))) {
      throw snapshot.unusable("it was written under another name");
    }
  }

  private static ByteBuffer header(Snapshot snapshot) {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).order(LITTLE_ENDIAN);
    header.putInt(0).put((byte) RecordFormat.VERSION);
    header.putLong(snapshot.seq()).putLong(snapshot.historyId()).putLong(snapshot.timeMicros());
    return header.putInt(0, RecordFormat.checksum(header, 0, HEADER_BYTES)).flip();
  }

  private static void appendFrame(FileChannel file, int length, ByteBuffer content)
      throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(FRAME_BYTES).order(LITTLE_ENDIAN);
    append(file, frame.putInt(checksum(file.size(), length, content)).putInt(length).flip());
    append(file, content.duplicate());
  }

  private static void append(FileChannel file, ByteBuffer bytes) throws IOException {
    Disk.REAL.write(file, bytes, file.size());
  }

  /** Covers the offset too, so that a chunk is valid only in its own place. */
  private static int checksum(long offset, int length, ByteBuffer content) {
    ByteBuffer place = ByteBuffer.allocate(Long.BYTES + Integer.BYTES).order(LITTLE_ENDIAN);
    CRC32C crc = new CRC32C();
    crc.update(place.putLong(offset).putInt(length).flip());
    crc.update(content.duplicate());
    return (int) crc.getValue();
  }
}
