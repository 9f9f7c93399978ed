package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;

/** A disk that can fill up, fail a sync, or hold syncs back. */
final class FaultyDisk extends Disk {
  volatile boolean full;
  volatile boolean failNextSync;

  /** The files synced so far, each told by what was last written to it. */
  final List<String> synced = new CopyOnWriteArrayList<>();

  /** What each sync of a part of a segment covered. */
  final List<String> ranges = new CopyOnWriteArrayList<>();

  /** While a test holds this permit, syncs wait. */
  final Semaphore gate = new Semaphore(1);

  private final Map<FileChannel, String> kinds = new ConcurrentHashMap<>();

  @Override
  void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
    boolean watermark =
        offset == 0
            && bytes.remaining() == RecordFormat.PAYLOAD_AT
            && bytes.get(RecordFormat.VERSION_AT) == RecordFormat.VERSION;
    if (full && !watermark) {
      super.write(file, bytes.limit(bytes.limit() / 2), offset);
      throw new IOException("No space left on device");
    }
    kinds.put(file, watermark ? "watermark" : bytes.isDirect() ? "segment" : "blobs");
    super.write(file, bytes, offset);
  }

  @Override
  void force(FileChannel file) throws IOException {
    passFaults();
    super.force(file);
    synced.add(kinds.get(file));
  }

  @Override
  void force(MappedByteBuffer mapping, int from, int length) throws IOException {
    passFaults();
    super.force(mapping, from, length);
    synced.add("segment");
    ranges.add(UTF_8.decode(mapping.slice(from, length)).toString());
  }

  private void passFaults() throws IOException {
    gate.acquireUninterruptibly();
    gate.release();
    if (failNextSync) {
      failNextSync = false;
      throw new IOException("Input/output error");
    }
  }
}
