package dev.daybook.replay.source;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.source.flux.FluxImport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Opens a source of history. */
public final class Sources {
  private Sources() {}

  /**
   * Opens whatever a path holds. A part that cannot be read is named in a warning, and the rest is
   * used.
   */
  public static History open(Path path, Consumer<String> warnings, Progress progress)
      throws IOException {
    StateDirectory dir = new StateDirectory(path);
    if (!Files.exists(path)) {
      throw new IOException(
          "no journal in " + path + ", which does not exist; name " + FluxImport.SOURCES);
    }
    return Files.isDirectory(dir.journal())
        ? new JournalHistory(dir, warnings, progress)
        : FluxImport.read(path, warnings, progress);
  }
}
