package dev.daybook.replay.source;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Opens a source of history. */
public final class Sources {
  private Sources() {}

  /** What cannot be read is named in a warning, and the rest is used. */
  public static History open(Path path, Consumer<String> warnings, Progress progress)
      throws IOException {
    return new JournalHistory(new StateDirectory(path), warnings, progress);
  }
}
