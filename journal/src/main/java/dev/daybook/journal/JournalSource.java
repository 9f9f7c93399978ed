package dev.daybook.journal;

import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a state directory piece by piece, for a {@link JournalCopy} that is behind. Any thread. */
public final class JournalSource implements AutoCloseable {
  private static final int PIECE_BYTES = 2 << 20;
  private static final Pattern SNAPSHOT_FILE = Pattern.compile("[0-9a-f-]+\\.(snapshot|summary)");

  /** Takes records, each of whose payloads is valid only during the call. */
  public interface RecordSink {
    void accept(Lineage lineage, ByteBuffer payload) throws IOException;
  }

  private final StateDirectory dir;

  /** Kept between pieces, as a new reader must scan its segment from the start. */
  private @Nullable JournalReader reader;

  private long readerSeq;

  public JournalSource(StateDirectory dir) {
    this.dir = dir;
  }

  /** Gives the first piece of the records after one and up to another, which is durable. */
  public synchronized void readRecords(long afterSeq, long lastSeq, RecordSink sink)
      throws IOException {
    if (reader == null || readerSeq != afterSeq) {
      close();
      reader = JournalReader.open(dir, afterSeq, JournalReader.Mode.DURABLE);
      readerSeq = afterSeq;
    }
    for (long bytes = 0; bytes < PIECE_BYTES && readerSeq < lastSeq; ) {
      JournalRecord record = reader.next();
      if (record == null) {
        throw JournalException.missing(dir, readerSeq + 1, lastSeq);
      }
      readerSeq++;
      bytes += RecordFormat.PAYLOAD_AT + record.payload().remaining();
      sink.accept(new Lineage(record.epoch(), reader.historyId()), record.payload());
    }
    if (readerSeq == lastSeq) {
      close();
    }
  }

  /** Gives the first piece of the blobs between two addresses, unless all have been erased. */
  public void readBlobs(long from, long end, BlobAddresses.Sink sink) throws IOException {
    for (long number : Blobs.fileNumbers(dir).stream().sorted().toList()) {
      BlobRef start = new BlobRef(Math.max(from, BlobRef.at(number, 0, 0).address()), 0);
      if (start.fileNumber() == number && start.address() < end) {
        ByteBuffer piece = read(Blobs.file(dir, number), start.offset(), end - start.address());
        if (piece.hasRemaining()) {
          sink.write(start.address(), piece);
          return;
        }
      }
    }
  }

  /**
   * The files that a copy needs beside the records. The newest snapshot makes a start quick. Where
   * it lacks the records that retention removed, the oldest and the summaries stand for those.
   */
  public List<String> snapshotFiles(boolean forRemovedRecords) throws IOException {
    List<Segment> segments = Segment.list(dir);
    List<Path> newestFirst = new ArrayList<>();
    for (Snapshot snapshot : Snapshot.list(dir)) {
      if (snapshot.belongsTo(segments)) {
        newestFirst.add(snapshot.file());
      }
    }
    Set<Path> files = new LinkedHashSet<>(newestFirst.stream().limit(1).toList());
    if (forRemovedRecords && !newestFirst.isEmpty()) {
      files.add(newestFirst.get(newestFirst.size() - 1));
      HistorySummary.list(dir).forEach(summary -> files.add(summary.file()));
    }
    return files.stream().map(file -> file.getFileName().toString()).toList();
  }

  /** One piece of one of {@link #snapshotFiles}. It is empty at the file's end. */
  public ByteBuffer readSnapshotFile(String name, long offset) throws IOException {
    return read(snapshotFile(dir, name), offset, PIECE_BYTES);
  }

  static Path snapshotFile(StateDirectory dir, String name) throws JournalException {
    if (!SNAPSHOT_FILE.matcher(name).matches()) {
      throw new JournalException("another member named a file that is no snapshot or summary");
    }
    return dir.snapshots().resolve(name);
  }

  private static ByteBuffer read(Path path, long offset, long most) throws IOException {
    try (FileChannel file = FileChannel.open(path, READ)) {
      ByteBuffer piece = ByteBuffer.allocate((int) Math.min(PIECE_BYTES, most));
      Disk.read(file, piece, offset);
      return piece.flip();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
