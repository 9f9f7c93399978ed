package dev.daybook.journal;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of a state directory whose records are made elsewhere. They keep their numbers,
 * their lineages and their blobs' addresses, so the directory is as good as the original. Any
 * thread.
 */
public final class JournalCopy implements AutoCloseable {
  private final StateDirectory dir;
  private final WriterFiles files;
  private final Journal.Listener listener;

  /** There is none until it is known where the history begins. */
  private @Nullable Journal journal;

  private JournalCopy(WriterFiles files, Journal.Listener listener) {
    this.dir = files.dir();
    this.files = files;
    this.listener = listener;
  }

  /** Takes the lock and recovers. The listener hears at once how far the directory is durable. */
  public static JournalCopy open(StateDirectory dir, Journal.Listener listener) throws IOException {
    WriterLock lock = WriterFiles.lock(dir);
    try {
      Recovery recovery = Recovery.inspect(dir);
      JournalCopy copy = new JournalCopy(WriterFiles.prepare(dir, Disk.REAL, lock), listener);
      List<Segment> segments = Segment.list(dir);
      if (!segments.isEmpty()) {
        copy.start(recovery, segments.get(segments.size() - 1).lineage());
      }
      return copy;
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  private Journal start(Recovery recovery, Lineage lineage) throws IOException {
    Journal started = new Journal(files, listener, SegmentSizes.DEFAULT, recovery, lineage);
    journal = started;
    listener.committed(started.lastSeq());
    return started;
  }

  /** Includes what is not durable yet. */
  public synchronized JournalExtent extent() {
    return new JournalExtent(journal == null ? 0 : journal.lastSeq(), files.blobs().end());
  }

  /** The journal of the latest lineage. Only its methods for any thread may be called. */
  public synchronized Optional<Journal> journal() {
    return Optional.ofNullable(journal);
  }

  /** Makes a lineage that of the records to come, and returns its {@link #journal}. */
  public synchronized Journal continueAs(Lineage lineage) throws IOException {
    if (journal != null && journal.lineage().equals(lineage)) {
      return journal;
    }
    stop();
    return start(Recovery.inspect(dir), lineage);
  }

  /** Appends the next record. One that is here already is passed over. */
  public synchronized void append(long seq, Lineage lineage, ByteBuffer payload)
      throws IOException {
    long lastSeq = extent().lastSeq();
    if (seq > lastSeq + 1) {
      throw new IllegalArgumentException("record " + seq + " cannot follow " + lastSeq);
    }
    if (seq > lastSeq) {
      Journal current = continueAs(lineage);
      // Asking tops up the reserve in large steps, which keeps the syncs quick.
      current.room();
      current.append(payload);
    }
  }

  /** Writing the same bytes again is harmless. They are durable no later than the next record. */
  public synchronized void writeBlobs(long address, ByteBuffer bytes) throws IOException {
    files.blobs().write(address, bytes);
  }

  public void syncBlobs() throws IOException {
    files.blobs().sync();
  }

  /** From where blobs must be copied again. A power cut may have spoiled the newest file. */
  public synchronized long firstDoubtfulBlob() {
    return BlobRef.at(new BlobRef(files.blobs().end(), 0).fileNumber(), 0, 0).address();
  }

  /** See {@link Journal#flush}. */
  public void flush() {
    journal().ifPresent(Journal::flush);
  }

  /** See {@link Journal#roll}. */
  public synchronized void roll() {
    journal().ifPresent(Journal::roll);
  }

  /** See {@link Journal#shortage}. */
  public synchronized Optional<String> shortage() {
    return journal().flatMap(Journal::shortage);
  }

  /** Takes one of {@link JournalSource#snapshotFiles}, durably, and whole or not at all. */
  public void addSnapshotFile(String name, Snapshot.Content content) throws IOException {
    Path file = JournalSource.snapshotFile(dir, name);
    if (Files.exists(file)) {
      return;
    }
    Path draft = dir.snapshots().resolve("copy.new");
    try (FileChannel to = FileAccess.GROUP.open(draft)) {
      to.truncate(0);
      content.writeTo(piece -> Disk.REAL.write(to, piece, to.size()));
      to.force(true);
    }
    Files.move(draft, file, ATOMIC_MOVE);
    Disk.REAL.force(dir.snapshots());
  }

  /**
   * Gives up all records, and goes on at a later one, as the original keeps none before it. A crash
   * at any point leaves a journal that opens.
   */
  public synchronized void skipTo(long firstSeq, Lineage lineage) throws IOException {
    stop();
    try (FileChannel watermark = Watermark.openFile(dir, Disk.REAL)) {
      new Watermark(0, 0).writeTo(watermark, Disk.REAL);
      watermark.force(false);
    }
    List<Segment> segments = Segment.list(dir);
    for (int at = segments.size() - 1; at >= 0; at--) {
      segments.get(at).retire(dir);
    }
    FirstRecord.write(dir, firstSeq);
    FileAccess.GROUP.createDirectory(Segment.of(dir, lineage, firstSeq).directory());
    start(Recovery.inspect(dir), lineage);
  }

  private void stop() throws IOException {
    if (journal != null) {
      journal.stop();
      journal = null;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    try (files) {
      stop();
    }
  }
}
