package dev.daybook.journal;

import java.nio.file.Path;

/** Where one backend keeps everything. Naming a path creates nothing. */
public record StateDirectory(Path root) {
  public Path socket() {
    return root.resolve("socket");
  }

  public Path journal() {
    return root.resolve("journal");
  }

  public Path snapshots() {
    return root.resolve("snapshots");
  }

  public Path blobs() {
    return root.resolve("blobs");
  }

  public Path spool() {
    return root.resolve("spool");
  }

  Path lock() {
    return root.resolve("lock");
  }

  Path watermark() {
    return journal().resolve("watermark");
  }
}
