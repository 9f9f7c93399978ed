package dev.daybook.cli.launched;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The programs without which some tests are skipped. */
final class Programs {
  private Programs() {}

  static boolean isOnPath(String program) {
    return Stream.of(System.getenv("PATH").split(":", -1))
        .anyMatch(bin -> Files.isExecutable(Path.of(bin, program)));
  }
}
