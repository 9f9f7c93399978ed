package dev.daybook.journal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one writer of a state directory.
 *
 * <p>Any thread may open it and hand it to the writer thread, which alone may call the methods that
 * do not say otherwise. Do not interrupt that thread: an interrupt closes the files under it.
 */
public final class Journal implements AutoCloseable {
  static final int MAX_RECORD_BYTES = RecordFormat.MAX_PAYLOAD_BYTES;

  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  /**
   * Hears of commits, one at a time, on the sync thread or the writer's. It must not call {@link
   * Journal#close}.
   */
  public interface Listener {
    /** Every record up to {@code seq} is on disk, with the blobs stored before it. */
    void committed(long seq);

    /** Called at most once. Nothing is ever committed after it. */
    void failed(IOException cause);
  }

  /** Reads history while the lock is held and nothing has been changed yet. */
  public interface Replay {
    /**
     * A reader in {@code ALL_VALID} mode sees just what recovery will keep. Throw to refuse the
     * start.
     */
    void run() throws IOException;
  }

  /** How much space the journal has. */
  public enum Room {
    PLENTY,
    /** The disk is full, and only the reserve is left. Any one record still fits. */
    RESERVE,
    /** An append may fail, or a sync already has. */
    NONE
  }

  private final StateDirectory dir;
  private final WriterFiles files;
  private final Recovery recovery;
  private final Lineage lineage;
  private final BlobAddresses blobs;
  private final FileChannel watermark;
  private final Committer committer;
  private final Appender appender;
  private boolean closed;

  /** Recovers, and goes on in a new segment of a lineage. */
  Journal(
      WriterFiles files, Listener listener, SegmentSizes limits, Recovery recovery, Lineage lineage)
      throws IOException {
    this.dir = files.dir();
    this.files = files;
    this.recovery = recovery;
    this.lineage = lineage;
    Disk disk = files.disk();
    blobs = new BlobAddresses(files.blobs().end(), files.blobs()::write, limits.blobFileBytes());
    recovery.settleTail(disk);
    watermark = Watermark.openFile(dir, disk);
    if (FirstRecord.read(dir).isEmpty()) {
      FirstRecord.write(dir, JournalReader.firstSeq(dir));
    }
    List<OpenFile> fixtures =
        List.of(OpenFile.at(dir.watermark()), files.lock().file(), OpenFile.at(dir.blobs()));
    Segment segment = Segment.of(dir, lineage, recovery.lastSeq() + 1);
    SegmentWriter writer = null;
    try {
      new Watermark(segment.epoch(), recovery.lastSeq()).writeTo(watermark, disk);
      disk.force(watermark);
      writer = SegmentWriter.create(dir, segment, disk);
      recovery.removeEmptySegmentsBut(segment);
    } catch (IOException e) {
      watermark.close();
      if (writer == null) {
        if (!recovery.empty().contains(segment)) {
          segment.delete();
        }
      } else {
        writer.close();
      }
      throw new IOException(
          "cannot start a segment in " + dir.journal() + ": " + e.getMessage(), e);
    }
    committer = new Committer(disk, files.blobs(), watermark, fixtures, writer, listener);
    appender = new Appender(dir, disk, limits, committer, writer);
    shortage().ifPresent(cause -> LOG.warn("The journal is short of space: {}", cause));
    committer.start();
  }

  /**
   * Takes the lock, recovers, and starts a segment in a new epoch. On return every record up to
   * {@link #lastSeq} is durable; the listener hears only of later ones.
   *
   * @throws JournalException if another writer has the directory, or it is damaged or too new
   */
  public static Journal open(StateDirectory dir, Listener listener) throws IOException {
    return open(dir, listener, () -> {});
  }

  /** Opens the journal, unless a replay of it fails: then the directory is left untouched. */
  public static Journal open(StateDirectory dir, Listener listener, Replay replay)
      throws IOException {
    return open(dir, listener, replay, Disk.REAL, SegmentSizes.DEFAULT);
  }

  static Journal open(
      StateDirectory dir, Listener listener, Replay replay, Disk disk, SegmentSizes limits)
      throws IOException {
    WriterLock lock = WriterFiles.lock(dir);
    try {
      Thread library = new Thread(() -> SegmentWriter.loadLibrary(dir), "daybook-journal-load");
      library.setDaemon(true);
      library.start();
      Recovery recovery = Recovery.inspect(dir);
      replay.run();
      // Two threads that initialise the same classes in different orders can deadlock.
      await(library);
      return new Journal(
          WriterFiles.prepare(dir, disk, lock),
          listener,
          limits,
          recovery,
          Lineage.fresh(recovery.epoch() + 1));
    } catch (IOException | RuntimeException | Error e) {
      lock.close();
      throw e;
    }
  }

  private static void await(Thread thread) throws IOException {
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted while opening the journal", e);
    }
  }

  /** 1 at the first start, and higher at each one after. Any thread. */
  public long epoch() {
    return lineage.epoch();
  }

  Lineage lineage() {
    return lineage;
  }

  /** The last record appended, durable or not; 0 when there is none. Any thread. */
  public long lastSeq() {
    return committer.appendedSeq();
  }

  /** A sentence on the torn tail that this start dropped, if it dropped one. Any thread. */
  public Optional<String> droppedTail() {
    return recovery.dropped();
  }

  /**
   * Copies the buffer's remaining bytes, without moving its position, and returns their sequence
   * number. They are durable only when the listener says so, after a {@link #flush}.
   *
   * @throws UncheckedIOException if {@link #room} was {@code NONE} and they do not fit; nothing is
   *     written
   */
  public long append(ByteBuffer payload) {
    requireOpen();
    requireWithinLimit(payload);
    return appender.append(payload);
  }

  /** Throws IllegalArgumentException if no journal would take a record. Any thread. */
  public static void requireWithinLimit(ByteBuffer payload) {
    if (payload.remaining() > MAX_RECORD_BYTES) {
      throw new IllegalArgumentException(
          "a record of %s bytes is over the limit of %s"
              .formatted(payload.remaining(), MAX_RECORD_BYTES));
    }
  }

  /** Tells a listener, on the sync thread, how long each group commit takes. Any thread. */
  public void timeSyncs(Consumer<Duration> listener) {
    committer.timeWith(listener);
  }

  /** Asks for one sync of all that was appended, and does not wait for it. Any thread. */
  public void flush() {
    committer.flush();
  }

  /** Makes the next segment, so that a roll need not wait for that. Any thread but the writer. */
  public void prepareRoll() {
    appender.prepareRoll();
  }

  /**
   * Goes on in a new segment, and leaves the old one for the sync thread to seal. It does nothing
   * if this one is empty, or if the disk has no room for a second reserve.
   */
  public void roll() {
    requireOpen();
    appender.roll();
  }

  /**
   * No later call of {@link #store} will answer with a blob that is stored already, so those that
   * nothing refers to now may be erased. Returns the boundary for {@link BlobEraser}.
   */
  public long closeBlobsToSharing() {
    return blobs.closeToSharing();
  }

  /** Tells the listener of a failure if its files have been removed or frozen. Any thread. */
  public void checkFiles() {
    committer.checkFiles();
  }

  /** The size of all the payloads appended since the start. Any thread. */
  public long appendedBytes() {
    return appender.appendedBytes();
  }

  /** The size of the segments, snapshots and blobs. It lists them: any thread but the writer. */
  public long usedBytes() throws IOException {
    return holdings().bytes();
  }

  /** What the file system says is free, which ignores quotas. Any thread. */
  public long freeBytes() {
    return dir.journal().toFile().getUsableSpace();
  }

  HistoryFiles holdings() throws IOException {
    return HistoryFiles.of(dir, appender.segmentBytes());
  }

  /**
   * Tops up the reserve if it is due. Unless the answer is {@code NONE}, the next append will fit.
   */
  public Room room() {
    requireOpen();
    return appender.room();
  }

  /** Why {@link #room} is not {@code PLENTY}, in the operating system's words. */
  public Optional<String> shortage() {
    requireOpen();
    return appender.shortage();
  }

  /**
   * Stores a blob, or finds a recent one with the same content. It is durable before any record
   * appended after it is committed.
   *
   * @throws IOException if the disk is full or it is over {@link Blobs#MAX_BYTES}; the journal goes
   *     on
   */
  public BlobRef store(byte[] content) throws IOException {
    requireOpen();
    return blobs.store(content);
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the journal is closed");
    }
  }

  /** Commits what was appended and releases the lock. Any thread, once the writer has stopped. */
  @Override
  public void close() throws IOException {
    try (files) {
      stop();
    }
  }

  /** Commits what was appended, and leaves the lock and the blobs to a successor. */
  void stop() throws IOException {
    if (!closed) {
      closed = true;
      try (watermark;
          committer;
          appender) {
        committer.stop();
      }
    }
  }
}
