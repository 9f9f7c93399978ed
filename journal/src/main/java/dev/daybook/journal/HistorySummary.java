package dev.daybook.journal;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/**
 * Opaque bytes that are kept of some records after retention has removed them. Retention never
 * removes a summary. The file is gzip, whose checksum covers all of it.
 */
public record HistorySummary(Path file, long afterSeq, long lastSeq) {
  private static final Pattern NAME = Pattern.compile("(\\d{18})-(\\d{18})\\.summary");

  /** Writes the bytes, and says which records they turned out to cover. */
  public interface Content {
    Span writeTo(OutputStream out) throws IOException;
  }

  public record Span(long afterSeq, long lastSeq) {}

  /** The newest first. */
  public static List<HistorySummary> list(StateDirectory dir) throws IOException {
    try (Stream<Path> files = Files.list(dir.snapshots())) {
      return files
          .map(file -> NAME.matcher(file.getFileName().toString()))
          .filter(Matcher::matches)
          .map(
              name ->
                  new HistorySummary(
                      dir.snapshots().resolve(name.group()),
                      Long.parseLong(name.group(1)),
                      Long.parseLong(name.group(2))))
          .sorted(Comparator.comparingLong(HistorySummary::lastSeq).reversed())
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  /** Publishes a summary durably, whole or not at all. For the one thread that writes snapshots. */
  public static void write(StateDirectory dir, Content content) throws IOException {
    Path draft = dir.snapshots().resolve("summary.new");
    Files.deleteIfExists(draft);
    try {
      Span span;
      try (OutputStream out =
          new GZIPOutputStream(Channels.newOutputStream(FileAccess.GROUP.open(draft)), 1 << 16)) {
        span = content.writeTo(out);
      }
      if (span.lastSeq > span.afterSeq) {
        Disk.REAL.force(draft);
        Files.move(
            draft,
            dir.snapshots()
                .resolve(
                    String.format(Locale.ROOT, "%018d-%018d.summary", span.afterSeq, span.lastSeq)),
            StandardCopyOption.ATOMIC_MOVE);
        Disk.REAL.force(dir.snapshots());
        removeShorter(dir, span);
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** One is left over where retention was interrupted before it removed anything. */
  private static void removeShorter(StateDirectory dir, Span span) throws IOException {
    for (HistorySummary other : list(dir)) {
      if (other.afterSeq == span.afterSeq && other.lastSeq != span.lastSeq) {
        Files.delete(other.file);
      }
    }
  }

  /** Throws if the file is damaged. */
  public void check() throws IOException {
    try (InputStream in = open()) {
      in.transferTo(OutputStream.nullOutputStream());
    } catch (ZipException | EOFException e) {
      throw new JournalException("summary " + file + " is damaged");
    }
  }

  public InputStream open() throws IOException {
    InputStream raw = Files.newInputStream(file);
    try {
      return new GZIPInputStream(raw, 1 << 16);
    } catch (IOException e) {
      raw.close();
      throw e;
    }
  }
}
