package dev.daybook.journal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Where one backend keeps everything. Naming a path creates nothing. */
public record StateDirectory(Path root) {
  public Path socket() {
    return root.resolve("socket");
  }

  public Path journal() {
    return root.resolve("journal");
  }

  Path snapshots() {
    return root.resolve("snapshots");
  }

  public Path blobs() {
    return root.resolve("blobs");
  }

  public Path spool() {
    return root.resolve("spool");
  }

  /**
   * Checks the directories that an administrator may have made, and which so kept their modes.
   *
   * @throws IOException if users outside the backend's group could get at what they hold
   */
  public void requireClosedToOthers() throws IOException {
    requireMode(root, "other users may write to it", "o-w", ".......-.");
    for (Path directory : List.of(journal(), snapshots(), blobs())) {
      requireMode(directory, "it is open to other users", "o=", "......---");
    }
  }

  private static void requireMode(Path directory, String fault, String remedy, String pattern)
      throws IOException {
    if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(directory)).matches(pattern)) {
      throw new IOException(
          directory + ": " + fault + ", and guests are allowed; chmod " + remedy + " it");
    }
  }

  /** The socket of the process that keeps the connection to a Flux broker. */
  public Path relay() {
    return root.resolve("relay");
  }

  /** See {@link LastBeat}. */
  public Path alive() {
    return root.resolve("alive");
  }

  /** The relay's lock, which is there from an attached start until a standalone one. */
  public Path attachedMark() {
    return Path.of(relay() + ".lock");
  }

  /** A file that marks a copy on which no backend has started yet. */
  public Path restored() {
    return root.resolve("restored");
  }

  /** A file that marks records whose backend ran elsewhere, until a backend has started here. */
  public Path fromElsewhere() {
    return root.resolve("from-elsewhere");
  }

  /** What a member of a group keeps beside its copy of the journal. */
  public Path replication() {
    return root.resolve("replication");
  }

  Path lock() {
    return root.resolve("lock");
  }

  Path watermark() {
    return journal().resolve("watermark");
  }
}
