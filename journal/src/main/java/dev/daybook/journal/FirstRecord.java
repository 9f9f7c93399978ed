package dev.daybook.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.OptionalLong;

/**
 * A file that says where history was meant to begin. Without it, the loss of the oldest segments
 * would look like the work of retention.
 */
final class FirstRecord {

  private FirstRecord() {}

  /** Empty until the directory's first start with a release that keeps it. */
  static OptionalLong read(StateDirectory dir) throws IOException {
    try {
      return OptionalLong.of(Long.parseLong(Files.readString(file(dir)).strip()));
    } catch (NoSuchFileException e) {
      return OptionalLong.empty();
    } catch (NumberFormatException | CharacterCodingException e) {
      throw new JournalException(
          file(dir) + " is damaged; remove it, and the next start writes it again");
    }
  }

  /** Durable on return, and whole after any crash. */
  static void write(StateDirectory dir, long seq) throws IOException {
    Path draft = dir.journal().resolve("first.new");
    try (FileChannel file = FileAccess.GROUP.open(draft)) {
      Disk.REAL.write(file.truncate(0), UTF_8.encode(seq + "\n"), 0);
      file.force(true);
    }
    Files.move(draft, file(dir), StandardCopyOption.ATOMIC_MOVE);
    Disk.REAL.force(dir.journal());
  }

  private static Path file(StateDirectory dir) {
    return dir.journal().resolve("first");
  }
}
