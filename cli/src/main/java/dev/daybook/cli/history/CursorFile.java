package dev.daybook.cli.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.cli.command.FailureException;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Where a consumer's place is kept between runs. It is replaced whole, so a crash cannot tear it.
 */
final class CursorFile {
  private static final int MAX_BYTES = 4096;

  private final Path file;
  private @Nullable Cursor saved;

  CursorFile(Path file) {
    this.file = file;
  }

  /** Null if there is no file yet. */
  @Nullable Cursor read() throws IOException {
    if (!Files.exists(file)) {
      return null;
    }
    if (!Files.isRegularFile(file)) {
      throw new FailureException(file + ": not a regular file, so it cannot hold a cursor");
    }
    try (InputStream in = Files.newInputStream(file)) {
      saved = Cursor.parse(new String(in.readNBytes(MAX_BYTES), UTF_8));
      return saved;
    } catch (FormatException e) {
      throw new FailureException(
          file + ": " + e.getMessage() + ", or remove the file to start from the beginning");
    }
  }

  void write(Cursor cursor) throws IOException {
    if (!cursor.equals(saved)) {
      Path next = file.resolveSibling(file.getFileName() + ".new");
      Files.writeString(
          next,
          cursor + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.TRUNCATE_EXISTING,
          StandardOpenOption.DSYNC);
      Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
      saved = cursor;
    }
  }
}
