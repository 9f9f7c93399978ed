package dev.daybook.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * A file that the writer has open. Writes and syncs go on succeeding once it has been removed or
 * replaced, though no start would ever find them, so its name is checked too.
 */
record OpenFile(Path path, Object identity) {

  static OpenFile at(Path path) throws IOException {
    return new OpenFile(path, identityOf(path));
  }

  /** The same file, after the writer itself has renamed it. */
  OpenFile movedTo(Path other) {
    return new OpenFile(other, identity);
  }

  void requireInPlace() throws IOException {
    try {
      if (!identity.equals(identityOf(path))) {
        throw new IOException(path + " was replaced while in use");
      }
    } catch (NoSuchFileException e) {
      throw new IOException(path + " was removed while in use", e);
    }
    if (!Files.isWritable(path)) {
      throw new IOException(path + " can no longer be written");
    }
  }

  private static Object identityOf(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }
}
