package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The record up to which the journal is known to be on disk. It is published after each sync but
 * not synced itself, so after a power cut it is a lower bound.
 */
record Watermark(long epoch, long seq) {
  private static final Watermark NEW_JOURNAL = new Watermark(0, 0);
  private static final int BYTES = RecordFormat.PAYLOAD_AT;
  private static final int READ_ATTEMPTS = 5;

  /** Reads the watermark, which is also where a newer format shows first. */
  static Watermark read(StateDirectory dir) throws IOException {
    // A read can overlap the writer's update, so one bad checksum does not yet mean damage.
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      ByteBuffer bytes = ByteBuffer.allocate(BYTES).order(LITTLE_ENDIAN);
      try (FileChannel file = FileChannel.open(dir.watermark(), READ)) {
        if (Disk.read(file, bytes, 0)
            && bytes.getInt(0) == RecordFormat.checksum(bytes, 0, BYTES)) {
          return decode(dir, bytes);
        }
      } catch (NoSuchFileException e) {
        if (Segment.list(dir).isEmpty()) {
          return NEW_JOURNAL;
        }
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1L << attempt));
    }
    throw new JournalException(
        dir.watermark()
            + " is missing or damaged, so lost records could go unnoticed; restore a backup, or use daybook journal salvage");
  }

  private static Watermark decode(StateDirectory dir, ByteBuffer bytes) throws JournalException {
    int format = Byte.toUnsignedInt(bytes.get(RecordFormat.VERSION_AT));
    if (format != RecordFormat.VERSION) {
      throw JournalException.newerFormat(dir.watermark().toString(), format);
    }
    return new Watermark(bytes.getInt(RecordFormat.EPOCH_AT), bytes.getLong(RecordFormat.SEQ_AT));
  }

  /** Opens the file for {@link #writeTo}. A new one appears whole or not at all. */
  static FileChannel openFile(StateDirectory dir, Disk disk) throws IOException {
    if (Files.notExists(dir.watermark())) {
      Path draft = dir.journal().resolve("watermark.new");
      try (FileChannel file = FileAccess.GROUP.open(draft)) {
        NEW_JOURNAL.writeTo(file, disk);
      }
      disk.force(draft);
      Files.move(draft, dir.watermark(), StandardCopyOption.ATOMIC_MOVE);
      disk.force(dir.journal());
    }
    return FileChannel.open(dir.watermark(), WRITE);
  }

  void writeTo(FileChannel file, Disk disk) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(BYTES).order(LITTLE_ENDIAN);
    RecordFormat.encode(bytes, epoch, seq, ByteBuffer.allocate(0));
    disk.write(file, bytes, 0);
  }
}
