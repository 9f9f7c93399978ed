package dev.daybook.replay.source;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.source.flux.FluxImport;
import dev.daybook.replay.source.input.MemoryBudget;
import dev.daybook.replay.source.input.SourceFile;
import dev.daybook.replay.source.input.TextLines;
import dev.daybook.replay.source.log.LogImport;
import dev.daybook.replay.source.pbs.PbsReader;
import dev.daybook.replay.source.slurm.SacctReader;
import dev.daybook.replay.source.swf.SwfReader;
import dev.daybook.replay.source.swf.SwfRow;
import dev.daybook.statemachine.format.FormatException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Opens a source of history, telling its kind by its content. */
public final class Sources {
  private static final String KINDS =
      "the state directory of a backend; a dump, journal stream or eventlog of Flux; the output of sacct -P; a PBS accounting log; or an SWF trace";
  private static final int MAX_NAMES = 8;

  /** How many lines of something else, such as a title, may come before a log's first. */
  private static final int MAX_PREAMBLE = 20;

  private final Path path;
  private final Consumer<String> warnings;
  private final FluxImport flux;
  private final LogImport log;

  private Sources(Path path, Consumer<String> warnings, Progress progress) {
    this.path = path;
    // The exception's message is one printable line, whatever the names and the files held.
    this.warnings = text -> warnings.accept(new FormatException(text).getMessage());
    this.flux = new FluxImport(this.warnings, progress);
    this.log = new LogImport(this.warnings, progress);
  }

  /**
   * Opens whatever a path holds. A part that cannot be read is named in a warning, and the rest is
   * used.
   */
  public static History open(Path path, Consumer<String> warnings, Progress progress)
      throws IOException {
    StateDirectory dir = new StateDirectory(path);
    if (Files.notExists(path)) {
      throw new IOException("no journal in " + path + ", which does not exist; name " + KINDS);
    }
    if (Files.isDirectory(dir.journal())) {
      return new JournalHistory(dir, warnings, progress);
    }
    if (!Files.isDirectory(path)) {
      try (SourceFile file = new SourceFile(path)) {
        return open(file, warnings, progress);
      }
    }
    Sources sources = new Sources(path, warnings, progress);
    try {
      sources.readDirectory();
      return sources.finish();
    } catch (FormatException | MemoryBudget.ExceededException e) {
      throw new IOException(path + ": " + e.getMessage(), e);
    }
  }

  /** For a file that has been opened to look at it, and may be a pipe. */
  public static History open(SourceFile file, Consumer<String> warnings, Progress progress)
      throws IOException {
    Sources sources = new Sources(file.path(), warnings, progress);
    try {
      sources.read(file);
      return sources.finish();
    } catch (IOException | FormatException | MemoryBudget.ExceededException e) {
      throw new IOException(file.path() + ": " + e.getMessage(), e);
    }
  }

  private History finish() {
    if (log.hasBegun() && flux.hasBegun()) {
      throw new FormatException(
          "it has both Flux's files and another system's logs; name one kind");
    }
    return log.hasBegun() ? log.finish() : flux.finish();
  }

  private void readDirectory() throws IOException {
    List<Path> files;
    try (Stream<Path> listing = Files.list(path)) {
      files = listing.sorted().toList();
    }
    List<String> others = new ArrayList<>();
    for (Path file : files) {
      if (!Files.isRegularFile(file) || !tryFile(file)) {
        others.add(file.getFileName().toString());
      }
    }
    if (others.size() == files.size() || !(log.hasBegun() || flux.hasBegun())) {
      throw new IOException("no journal in " + path + "; name " + KINDS);
    }
    if (!others.isEmpty()) {
      warnings.accept(
          path
              + ": passed over what is no dump, journal stream or eventlog with full times, and no accounting log: "
              + String.join(", ", others.subList(0, Math.min(MAX_NAMES, others.size())))
              + (others.size() > MAX_NAMES ? " and " + (others.size() - MAX_NAMES) + " more" : ""));
    }
  }

  private boolean tryFile(Path file) {
    try (SourceFile opened = new SourceFile(file)) {
      // PBS leaves an empty file for a day on which nothing happened.
      if (opened.head().length > 0) {
        read(opened);
      }
    } catch (NotHistoryException somethingElse) {
      return false;
    } catch (IOException | FormatException e) {
      warnings.accept(file + " cannot be read: " + e.getMessage());
    }
    return true;
  }

  private void read(SourceFile file) throws IOException {
    byte[] head = file.head();
    Origin.Kind kind = kindOf(head);
    switch (kind) {
      case SLURM -> log.read(file, kind, SacctReader::new);
      case PBS -> log.read(file, kind, PbsReader::new);
      case SWF -> log.read(file, kind, SwfReader::new);
      case FLUX, JOURNAL -> readFlux(file, head);
    }
  }

  private void readFlux(SourceFile file, byte[] head) throws IOException {
    try {
      flux.read(file, head);
    } catch (FormatException e) {
      throw new NotHistoryException(e.getMessage() + "; name " + KINDS);
    }
  }

  /** Whatever is no other system's log is left to the readers of Flux's files. */
  public static Origin.Kind kindOf(byte[] head) throws IOException {
    TextLines lines = new TextLines(new ByteArrayInputStream(head));
    String line;
    for (int passed = 0;
        passed <= MAX_PREAMBLE
            && (line = lines.next()) != null
            && !line.startsWith("{")
            && line.indexOf('\0') < 0;
        passed += line.startsWith(";") ? 0 : 1) {
      if (PbsReader.recognises(line)) {
        return Origin.Kind.PBS;
      } else if (SwfRow.recognises(line)) {
        return Origin.Kind.SWF;
      } else if (SacctReader.recognises(line)) {
        return Origin.Kind.SLURM;
      }
    }
    return Origin.Kind.FLUX;
  }

  private static final class NotHistoryException extends FormatException {
    private static final long serialVersionUID = 1;

    NotHistoryException(String message) {
      super(message);
    }
  }
}
