package dev.daybook.backend.replica;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replication.BackendNotes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;

/**
 * Whether a group's jobs are Flux's. A state directory has a mark for that, which the journal does
 * not carry, so the backend tells the other members.
 */
enum JobsMode {
  STANDALONE("leave out --attach"),
  ATTACHED("add --attach");

  private final String option;

  JobsMode(String option) {
    this.option = option;
  }

  /**
   * Refuses to take over in another mode than that of a backend elsewhere, whose jobs would fail.
   */
  void succeed(BackendNotes last, StateDirectory dir) throws IOException {
    if (Files.exists(dir.fromElsewhere())
        && !last.mode().isEmpty()
        && valueOf(last.mode()) != this) {
      throw new IOException(
          "the group's last backend ran %s; to take over, %s"
              .formatted(last.mode().toLowerCase(Locale.ROOT), valueOf(last.mode()).option));
    }
    mark(last, dir);
  }

  /** Marks a directory as the last backend would have, had it run there. */
  static void mark(BackendNotes last, StateDirectory dir) throws IOException {
    if (Files.notExists(dir.fromElsewhere())) {
      return;
    }
    if (last.mode().equals(ATTACHED.name()) && Files.notExists(dir.attachedMark())) {
      Files.createFile(
          dir.attachedMark(),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } else if (last.mode().equals(STANDALONE.name())) {
      Files.deleteIfExists(dir.attachedMark());
    }
  }
}
