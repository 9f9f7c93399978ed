package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One Chronicle queue directory. Its name says all that is known of it without reading it. */
record Segment(Path directory, long epoch, long firstSeq, long historyId) {
  private static final Pattern NAME = Pattern.compile("(\\d{10})-(\\d{18})-([0-9a-f]{16})");

  /** Begins the name of a directory that is not yet a segment, or no longer one. */
  private static final String HIDDEN = ".segment-";

  /** Names a segment that is about to be created. */
  static Segment of(StateDirectory dir, Lineage lineage, long firstSeq) {
    return draft(dir, lineage).startingAt(firstSeq);
  }

  /** Names a segment that no reader sees, as its first record is not known yet. */
  static Segment draft(StateDirectory dir, Lineage lineage) {
    return new Segment(hidden(dir), lineage.epoch(), 0, lineage.historyId());
  }

  private static Path hidden(StateDirectory dir) {
    return dir.journal().resolve(HIDDEN + Long.toHexString(new SecureRandom().nextLong()));
  }

  Lineage lineage() {
    return new Lineage(epoch, historyId);
  }

  /** The name that a draft takes. */
  Segment startingAt(long seq) {
    String name = String.format(Locale.ROOT, "%010d-%018d-%016x", epoch, seq, historyId);
    return new Segment(directory.resolveSibling(name), epoch, seq, historyId);
  }

  /** Removes what a crash left of drafts and of retired segments. */
  static void removeHidden(StateDirectory dir) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(dir.journal(), HIDDEN + "*")) {
      for (Path entry : entries) {
        delete(entry);
      }
    }
  }

  /** The segments in the order they were written. */
  static List<Segment> list(StateDirectory dir) throws IOException {
    List<Segment> segments = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(dir.journal())) {
      for (Path entry : entries) {
        Matcher name = NAME.matcher(entry.getFileName().toString());
        if (name.matches()) {
          segments.add(
              new Segment(
                  entry,
                  Long.parseLong(name.group(1)),
                  Long.parseLong(name.group(2)),
                  Long.parseUnsignedLong(name.group(3), 16)));
        }
      }
    } catch (NoSuchFileException e) {
      return List.of();
    }
    segments.sort(Comparator.comparing(Segment::directory));
    return segments;
  }

  /** The first record of the oldest segment that is there. */
  static long firstSeq(StateDirectory dir) throws IOException {
    List<Segment> segments = list(dir);
    return segments.isEmpty() ? 1 : segments.get(0).firstSeq();
  }

  /** The segment that a record is in, if it is in any of these. */
  static Optional<Segment> holding(List<Segment> segments, long seq) {
    int low = 0;
    for (int high = segments.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (segments.get(middle).firstSeq() <= seq) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == 0 ? Optional.empty() : Optional.of(segments.get(low - 1));
  }

  /** The one queue file: Chronicle's clock is held at 0, so it never starts another. */
  Path records() {
    return directory.resolve("19700101F.cq4");
  }

  Path metadata() {
    return directory.resolve("metadata.cq4t");
  }

  /** Ends the segment for good with Chronicle's end-of-file word, and frees all that follows. */
  void seal(long end, Disk disk) throws IOException {
    try (FileChannel file = FileChannel.open(records(), WRITE)) {
      disk.write(
          file,
          ByteBuffer.allocate(RecordFormat.WORD_BYTES)
              .order(LITTLE_ENDIAN)
              .putInt(0, RecordFormat.SEAL),
          end);
      file.truncate(end + RecordFormat.WORD_BYTES);
      disk.force(file);
    }
  }

  boolean isSealed() throws IOException {
    ByteBuffer word = ByteBuffer.allocate(RecordFormat.WORD_BYTES).order(LITTLE_ENDIAN);
    try (FileChannel file = FileChannel.open(records(), READ)) {
      return Disk.read(file, word, Math.max(0, file.size() - word.capacity()))
          && word.getInt(0) == RecordFormat.SEAL;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** Removes the oldest segment. It goes whole and durably, so a crash leaves no gap. */
  void retire(StateDirectory dir) throws IOException {
    Path retired = Files.move(directory, hidden(dir), StandardCopyOption.ATOMIC_MOVE);
    Disk.REAL.force(dir.journal());
    delete(retired);
  }

  /** Removes a segment that holds no record. */
  void delete() throws IOException {
    delete(directory);
  }

  private static void delete(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
        for (Path file : files) {
          Files.delete(file);
        }
      }
      Files.delete(directory);
    }
  }
}
