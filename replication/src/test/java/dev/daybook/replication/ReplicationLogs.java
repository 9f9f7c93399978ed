package dev.daybook.replication;

import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Looks into Ratis's files. They may be removed meanwhile, which throws. */
final class ReplicationLogs {
  private ReplicationLogs() {}

  static boolean contain(StateDirectory dir, String text) throws IOException {
    for (Path file : filesOf(dir)) {
      if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
        return true;
      }
    }
    return false;
  }

  static long bytes(StateDirectory dir) throws IOException {
    return filesOf(dir).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private static List<Path> filesOf(StateDirectory dir) throws IOException {
    try (Stream<Path> tree = Files.walk(dir.replication())) {
      return tree.filter(file -> file.getFileName().toString().startsWith("log_")).toList();
    }
  }
}
