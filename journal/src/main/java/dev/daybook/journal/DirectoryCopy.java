package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A new state directory that is being filled from another. Until {@link #finish} its watermark is
 * invalid, so no backend starts on what a crash leaves; closing it unfinished removes it. For one
 * thread.
 */
public final class DirectoryCopy implements AutoCloseable {
  private static final int MODE_BITS = 0b111_111_111_111;
  private static final int GROUP_BITS = 0b000_111_000;
  private static final int OWNER_WRITE = 0b010_000_000;

  private final StateDirectory source;
  private final StateDirectory target;
  private final boolean existed;
  private boolean finished;

  private DirectoryCopy(StateDirectory source, StateDirectory target) {
    this.source = source;
    this.target = target;
    this.existed = Files.exists(target.root());
  }

  /** Refuses a destination that holds anything, or that lies within the source. */
  public static DirectoryCopy begin(StateDirectory source, Path destination) throws IOException {
    Path root = resolveLinks(destination.toAbsolutePath());
    if (root.startsWith(source.root().toRealPath())) {
      throw new JournalException(
          destination + " is within the state directory; choose a place outside it");
    }
    if (Files.exists(root) && !(Files.isDirectory(root) && children(root).isEmpty())) {
      throw new JournalException(destination + " is not an empty directory; choose a new one");
    }
    DirectoryCopy copy = new DirectoryCopy(source, new StateDirectory(root));
    FileAccess.ROOT.createDirectory(root);
    // Of two copies to one place, the second fails here, before it could remove the first's files.
    Files.createDirectory(copy.target.journal());
    try {
      FileAccess.GROUP.grant(copy.target.journal());
      try (FileChannel watermark = FileAccess.GROUP.open(copy.target.watermark())) {
        Disk.REAL.write(watermark, UTF_8.encode("unfinished copy\n"), 0);
        watermark.force(true);
      }
      Disk.REAL.force(copy.target.journal());
      Disk.REAL.force(root);
      return copy;
    } catch (IOException e) {
      copy.close();
      throw e;
    }
  }

  private static Path resolveLinks(Path path) throws IOException {
    Path parent = path.getParent();
    return Files.exists(path) || parent == null
        ? path.toRealPath()
        : resolveLinks(parent).resolve(path.getFileName()).normalize();
  }

  public StateDirectory target() {
    return target;
  }

  /** Copies the segments of a scan that found no damage, each sealed after its last record. */
  public void copySegments(JournalScan scan) throws IOException {
    for (Map.Entry<Segment, Long> end : scan.ends().entrySet()) {
      Segment from = end.getKey();
      Path directory = counterpart(from.directory());
      FileAccess.GROUP.createDirectory(directory);
      copy(from.records(), end.getValue());
      if (Files.exists(from.metadata())) {
        copy(from.metadata(), Files.size(from.metadata()));
      }
      new Segment(directory, from.epoch(), from.firstSeq(), from.historyId())
          .seal(end.getValue(), Disk.REAL);
    }
  }

  /** Returns false if it has been removed since it was listed. */
  public boolean copySnapshot(Snapshot snapshot) throws IOException {
    FileAccess.GROUP.createDirectory(target.snapshots());
    return copyIfThere(snapshot.file());
  }

  public void copySummaries() throws IOException {
    for (HistorySummary summary : HistorySummary.list(source)) {
      FileAccess.GROUP.createDirectory(target.snapshots());
      copyIfThere(summary.file());
    }
  }

  /** Copies some blobs, each to its own address. What lay between them becomes a hole. */
  public void copyBlobs(Stream<BlobRef> inUse) throws IOException {
    FileAccess.OWNER.createDirectory(target.blobs());
    if (Files.notExists(source.blobs())) {
      return;
    }
    Map<Long, List<BlobRef>> byFile = new HashMap<>(Blobs.byFile(inUse));
    // The newest file says which addresses have been given out.
    Blobs.fileNumbers(source).stream()
        .max(Long::compare)
        .ifPresent(newest -> byFile.putIfAbsent(newest, List.of()));
    for (Map.Entry<Long, List<BlobRef>> each : byFile.entrySet()) {
      copyBlobsOf(Blobs.file(source, each.getKey()), each.getValue());
    }
  }

  private void copyBlobsOf(Path file, List<BlobRef> blobs) throws IOException {
    try (FileChannel from = FileChannel.open(file, READ);
        FileChannel to = FileAccess.OWNER.open(counterpart(file))) {
      for (BlobRef ref : blobs) {
        long end = Blobs.endOf(from, ref);
        if (end != Long.MAX_VALUE) {
          transfer(from, ref.offset(), end, to);
        }
      }
    } catch (NoSuchFileException e) {
      // A missing blob is left out. Verifying the copy then names the jobs that needed it.
      return;
    }
  }

  private boolean copyIfThere(Path file) throws IOException {
    try {
      copy(file, Files.size(file));
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** Copies the start of a file, for its owner's eyes only until {@link #finish}. */
  private void copy(Path file, long bytes) throws IOException {
    try (FileChannel from = FileChannel.open(file, READ);
        FileChannel to = FileAccess.OWNER.open(counterpart(file))) {
      transfer(from, 0, bytes, to);
    }
  }

  private static void transfer(FileChannel from, long start, long end, FileChannel to)
      throws IOException {
    long moved = 1;
    for (long at = start; at < end && moved > 0; at += moved) {
      moved = from.transferTo(at, end - at, to.position(at));
    }
  }

  private Path counterpart(Path original) {
    return target.root().resolve(source.root().relativize(original));
  }

  /** Syncs every file, and only then writes the watermark that makes the copy whole. */
  public void finish(long epoch, long lastSeq) throws IOException {
    FirstRecord.write(target, Segment.firstSeq(target));
    try (Stream<Path> tree = Files.walk(target.root())) {
      for (Path path : tree.filter(path -> !Files.isSymbolicLink(path)).toList()) {
        matchAccess(path);
        Disk.REAL.force(path);
      }
    }
    try (FileChannel watermark = FileChannel.open(target.watermark(), WRITE)) {
      new Watermark(epoch, lastSeq).writeTo(watermark, Disk.REAL);
      watermark.force(true);
    }
    finished = true;
  }

  /** A file with no original keeps its own mode, and gets the owners of the nearest that has. */
  private void matchAccess(Path path) throws IOException {
    Path original = source.root().resolve(target.root().relativize(path));
    int mode = (Integer) Files.getAttribute(Files.exists(original) ? original : path, "unix:mode");
    while (!Files.exists(original) && original.getParent() != null) {
      original = original.getParent();
    }
    tryToMatch(path, original, "unix:uid");
    // What the original grants to one group must not go to another.
    int withheld = tryToMatch(path, original, "unix:gid") ? 0 : GROUP_BITS;
    // The source may have been made read-only to protect it, but a backend must write here.
    Files.setAttribute(path, "unix:mode", (mode & MODE_BITS & ~withheld) | OWNER_WRITE);
  }

  /** Tries to give a copy its original's owner or group. Only root may give a file away. */
  private static boolean tryToMatch(Path path, Path original, String owner) throws IOException {
    try {
      Files.setAttribute(path, owner, Files.getAttribute(original, owner));
      return true;
    } catch (FileSystemException notPermitted) {
      return false;
    }
  }

  private static List<Path> children(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.toList();
    }
  }

  @Override
  public void close() throws IOException {
    if (finished) {
      return;
    }
    // The journal goes last, and in it the watermark, so that a crash here leaves a refused copy.
    Comparator<Path> order =
        Comparator.comparing((Path path) -> target.watermark().startsWith(path))
            .thenComparing(Comparator.reverseOrder());
    try (Stream<Path> tree = Files.walk(target.root())) {
      for (Path path : tree.sorted(order).toList()) {
        if (!(existed && path.equals(target.root()))) {
          Files.delete(path);
        }
      }
    }
  }
}
