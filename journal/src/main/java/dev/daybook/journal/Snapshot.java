package dev.daybook.journal;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Opaque chunks that stand for all the records up to one. Any thread or process may read it. Only
 * the journal's owner writes snapshots, one at a time.
 */
public final class Snapshot {
  private static final Pattern NAME =
      Pattern.compile("(\\d{18})-([0-9a-f]{16})-(-?\\d{1,18})\\.snapshot");

  /** Takes chunks, each a heap buffer that is valid only during the call. */
  public interface ChunkConsumer {
    void accept(ByteBuffer chunk) throws IOException;
  }

  /** Gives the chunks of a new snapshot. */
  public interface Content {
    void writeTo(ChunkConsumer chunks) throws IOException;
  }

  private final StateDirectory dir;
  private final long seq;
  private final long historyId;
  private final long timeMicros;

  private Snapshot(StateDirectory dir, long seq, long historyId, long timeMicros) {
    this.dir = dir;
    this.seq = seq;
    this.historyId = historyId;
    this.timeMicros = timeMicros;
  }

  /** The snapshots by their names alone, newest first. Only {@link #read} tells a good one. */
  public static List<Snapshot> list(StateDirectory dir) throws IOException {
    List<Snapshot> snapshots = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(dir.snapshots())) {
      for (Path entry : entries) {
        Matcher name = NAME.matcher(entry.getFileName().toString());
        if (name.matches()) {
          snapshots.add(
              new Snapshot(
                  dir,
                  Long.parseLong(name.group(1)),
                  Long.parseUnsignedLong(name.group(2), 16),
                  Long.parseLong(name.group(3))));
        }
      }
    } catch (NoSuchFileException e) {
      return List.of();
    }
    snapshots.sort(Comparator.comparing(Snapshot::file).reversed());
    return snapshots;
  }

  /** Publishes a snapshot durably, whole or not at all. Record {@code seq} must be durable. */
  public static Snapshot write(StateDirectory dir, long seq, long timeMicros, Content content)
      throws IOException {
    Segment holder =
        Segment.holding(Segment.list(dir), seq)
            .orElseThrow(() -> JournalException.missing(dir, seq, seq));
    Snapshot snapshot = new Snapshot(dir, seq, holder.historyId(), timeMicros);
    FileAccess.GROUP.createDirectory(dir.snapshots());
    removeDraft(dir);
    try {
      try (FileChannel file = FileAccess.GROUP.open(draft(dir))) {
        SnapshotFormat.write(file, snapshot, content);
        file.force(true);
      }
      Files.move(draft(dir), snapshot.file(), ATOMIC_MOVE);
    } finally {
      removeDraft(dir);
    }
    Disk.REAL.force(dir.snapshots());
    return snapshot;
  }

  /** Removes what an interrupted {@link #write} left. */
  static void removeDraft(StateDirectory dir) throws IOException {
    Files.deleteIfExists(draft(dir));
  }

  private static Path draft(StateDirectory dir) {
    return dir.snapshots().resolve("snapshot.new");
  }

  /** The last record that it stands for. */
  public long seq() {
    return seq;
  }

  /** The writer's stamp: the wall time of that record. */
  public long timeMicros() {
    return timeMicros;
  }

  /** The history id of the segment that holds that record. */
  long historyId() {
    return historyId;
  }

  public Path file() {
    return dir.snapshots()
        .resolve(String.format(Locale.ROOT, "%018d-%016x-%d.snapshot", seq, historyId, timeMicros));
  }

  /**
   * Gives each chunk in order, once its checksum has passed. Trust them only if this returns.
   *
   * @throws JournalException if it is damaged, cut short, of a newer format, or not of the history
   *     in this directory: the segment that holds its last record must be there
   */
  public void read(ChunkConsumer consumer) throws IOException {
    if (!belongsTo(Segment.list(dir))) {
      throw unusable("record " + seq + " of the history that it came from is not in this journal");
    }
    try (FileChannel file = FileChannel.open(file(), READ)) {
      SnapshotFormat.read(file, this, consumer);
    } catch (NoSuchFileException e) {
      throw unusable("it has been removed");
    }
  }

  boolean belongsTo(List<Segment> segments) throws IOException {
    Segment holder = Segment.holding(segments, seq).orElse(null);
    if (holder == null || holder.historyId() != historyId) {
      return false;
    }
    if (!holder.equals(segments.get(segments.size() - 1)) || Watermark.read(dir).seq() >= seq) {
      return true;
    }
    // A backup's last segment has the id of the original, which may have gone on without it.
    try (JournalReader reader = JournalReader.open(dir, seq - 1, JournalReader.Mode.ALL_VALID)) {
      return reader.next() != null;
    }
  }

  JournalException unusable(String reason) {
    return new JournalException("snapshot %s cannot be used: %s".formatted(file(), reason));
  }
}
