package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.print.Terminal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Passes on what a job writes to files of its own, which are read with the caller's rights. */
final class RedirectedOutput {
  private static final int PIECE_BYTES = 64 << 10;

  private static final class Position {
    final boolean isStderr;
    long bytes;

    Position(boolean isStderr) {
      this.isStderr = isStderr;
    }
  }

  private final Terminal terminal;
  private final Path directory;
  private final Map<Path, Position> files = new LinkedHashMap<>();

  /** Takes the job's working directory. */
  RedirectedOutput(Terminal terminal, Path directory) {
    this.terminal = terminal;
    this.directory = directory;
  }

  /**
   * Takes the context of a {@code redirect} event (RFC 24). A file of both streams counts as
   * stdout.
   */
  synchronized void add(JsonNode redirect) {
    files.putIfAbsent(
        directory.resolve(redirect.path("path").asText()),
        new Position(redirect.path("stream").asText().equals("stderr")));
  }

  /** Passes on what is new, and returns what could not be read, with the reasons. */
  synchronized List<String> catchUp() {
    List<String> problems = new ArrayList<>();
    files.forEach(
        (file, position) -> {
          try {
            read(file, position);
          } catch (IOException e) {
            problems.add(
                "its output went to "
                    + file
                    + (Files.notExists(file)
                        ? ", which is gone, or is not on this host"
                        : ", which cannot be read back"));
          }
        });
    return problems;
  }

  private void read(Path file, Position position) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IOException("not a regular file");
    }
    try (FileChannel channel = FileChannel.open(file)) {
      ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);
      for (long end = channel.size();
          position.bytes < end && channel.read(piece.clear(), position.bytes) > 0; ) {
        byte[] bytes = Arrays.copyOf(piece.array(), piece.position());
        position.bytes += bytes.length;
        if (position.isStderr) {
          terminal.passError(bytes);
        } else {
          terminal.passOutput(bytes);
        }
      }
    }
  }
}
