package dev.daybook.journal;

import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** The calls that a full or failing disk refuses. Tests override them to inject those faults. */
class Disk {
  static final Disk REAL = new Disk();

  /**
   * Larger writes make larger pages in the kernel's cache, and each later sync writes a whole one.
   */
  private static final int PIECE_BYTES = 16 << 10;

  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(PIECE_BYTES);

  void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
    for (long at = offset; bytes.hasRemaining(); ) {
      at += file.write(bytes, at);
    }
  }

  void force(FileChannel file) throws IOException {
    file.force(false);
  }

  /** Syncs the pages of one range, as durably as a sync of the whole file would. */
  void force(MappedByteBuffer mapping, int from, int length) throws IOException {
    try {
      mapping.force(from, length);
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  /** Syncs a file or a directory, with its mode. */
  final void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, READ)) {
      channel.force(true);
    }
  }

  /** Writes zeros from an offset to the end of its piece, and returns where they end. */
  final long zeroPiece(FileChannel file, long offset) throws IOException {
    int length = PIECE_BYTES - (int) (offset % PIECE_BYTES);
    write(file, ZEROS.slice(0, length), offset);
    return offset + length;
  }

  /** Writes a range over itself, so that it has blocks and the next sync cannot pass it over. */
  final void rewrite(FileChannel file, long from, long to) throws IOException {
    ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);
    for (long at = from; at < to; at += PIECE_BYTES) {
      read(file, piece.clear().limit((int) Math.min(PIECE_BYTES, to - at)), at);
      write(file, piece.flip(), at);
    }
  }

  /** Fills the buffer, and returns false if the file ended first. */
  static boolean read(FileChannel file, ByteBuffer into, long offset) throws IOException {
    for (long at = offset; into.hasRemaining(); ) {
      int count = file.read(into, at);
      if (count < 0) {
        return false;
      }
      at += count;
    }
    return true;
  }
}
