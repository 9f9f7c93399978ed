package dev.daybook.backend.standalone.process;

import dev.daybook.backend.host.SystemTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A stock of FIFOs. Java cannot make one, and running mkfifo for each job would be a tenth of a
 * short one's cost. Any thread may call it.
 */
final class FifoStock {
  private static final int BATCH = 64;

  private final Path directory;
  private final Deque<Path> stock = new ArrayDeque<>();

  FifoStock(Path spoolRoot) {
    directory = spoolRoot.resolve("bells");
  }

  /** Moves a new one, which any user may open, to a place in the same spool. */
  synchronized void put(Path place) throws IOException {
    if (stock.isEmpty()) {
      restock();
    }
    Files.move(stock.remove(), place, StandardCopyOption.ATOMIC_MOVE);
  }

  private void restock() throws IOException {
    Spool.deleteTree(directory);
    Files.createDirectory(directory);
    List<Path> batch = IntStream.range(0, BATCH).mapToObj(n -> directory.resolve("" + n)).toList();
    List<String> command = new ArrayList<>(List.of("mkfifo", "-m", "666"));
    batch.forEach(bell -> command.add(bell.toString()));
    if (!SystemTools.succeeds(command)) {
      throw new IOException("cannot make the pipes for standard input in " + directory);
    }
    stock.addAll(batch);
  }
}
