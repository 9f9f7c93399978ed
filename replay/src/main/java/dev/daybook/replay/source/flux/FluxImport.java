package dev.daybook.replay.source.flux;

import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.rebuild.RecordedHistory;
import dev.daybook.replay.source.input.Decompression;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Sizes;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** Reads a file of Flux's, or a directory of them, telling each by its content. */
public final class FluxImport {
  /** What a user may name. */
  public static final String SOURCES =
      "the state directory of a backend, or a dump, journal stream or eventlog of Flux";

  private static final long FREE_EXPANSION = 1L << 30;
  private static final long MAX_EXPANSION_RATIO = 200;
  private static final int TAR_HEADER_BYTES = 512;
  private static final int MAX_NAMES = 8;

  private FluxImport() {}

  public static RecordedHistory read(Path path, Consumer<String> warnings, Progress progress)
      throws IOException {
    // The exception's message is one printable line, whatever the names and the files held.
    Consumer<String> printable = text -> warnings.accept(new FormatException(text).getMessage());
    Recording recording = new Recording(printable, progress);
    try {
      if (Files.isDirectory(path)) {
        readDirectory(path, recording);
      } else {
        readFile(path, recording);
      }
    } catch (FormatException | Recording.TooLargeException e) {
      throw new IOException(path + ": " + e.getMessage(), e);
    }
    return new RecordedHistory(EventMerger.of(recording, progress));
  }

  private static void readDirectory(Path dir, Recording recording) throws IOException {
    List<Path> files;
    try (Stream<Path> listing = Files.list(dir)) {
      files = listing.sorted().toList();
    }
    List<String> others = new ArrayList<>();
    for (Path file : files) {
      if (!Files.isRegularFile(file) || !tryFile(file, recording)) {
        others.add(file.getFileName().toString());
      }
    }
    if (others.size() == files.size()) {
      throw new IOException("no journal in " + dir + "; name " + SOURCES);
    }
    if (!others.isEmpty()) {
      recording.warn(
          dir
              + ": passed over what is no dump, journal stream or eventlog with full times: "
              + String.join(", ", others.subList(0, Math.min(MAX_NAMES, others.size())))
              + (others.size() > MAX_NAMES ? " and " + (others.size() - MAX_NAMES) + " more" : ""));
    }
  }

  private static boolean tryFile(Path file, Recording recording) {
    try {
      readFile(file, recording);
    } catch (FormatException somethingElse) {
      return false;
    } catch (IOException e) {
      recording.warn(file + " cannot be read: " + e.getMessage());
    }
    return true;
  }

  /** Throws FormatException if the file is of no kind that holds history. */
  private static void readFile(Path file, Recording recording) throws IOException {
    long limit = FREE_EXPANSION + MAX_EXPANSION_RATIO * Files.size(file);
    try (BoundedInputStream raw =
            BoundedInputStream.builder().setInputStream(new FileInputStream(file.toFile())).get();
        InputStream content = new BufferedInputStream(bounded(Decompression.open(raw), limit))) {
      recording.begin(Files.size(file), raw::getCount);
      content.mark(TAR_HEADER_BYTES);
      byte[] header = content.readNBytes(TAR_HEADER_BYTES);
      content.reset();
      if (TarArchiveInputStream.matches(header, header.length)) {
        new DumpReader(file, recording).read(content);
      } else {
        new TextReader(file, recording).read(content);
      }
    }
  }

  private static InputStream bounded(InputStream content, long limit) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(content)
        .setMaxCount(limit)
        .setOnMaxCount(
            (max, count) -> {
              throw new IOException(
                  "it expands to more than "
                      + Sizes.format(limit)
                      + "; decompress it first if you trust it");
            })
        .get();
  }
}
