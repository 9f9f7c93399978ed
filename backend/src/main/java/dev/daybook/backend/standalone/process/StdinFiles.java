package dev.daybook.backend.standalone.process;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.daybook.backend.host.SystemTools;
import dev.daybook.statemachine.format.IdSet;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a job's standard input waits for its tasks. Each task has a feeder, in {@code plan.sh},
 * that keeps its own place in the data, so none of it depends on the daemon.
 */
record StdinFiles(Path directory) {
  static final String NAME = "input";

  private static final String RING =
      "for bell in \"$1\"/*.bell; do [ -p \"$bell\" ] && echo 1<>\"$bell\"; done";

  static StdinFiles of(Spool spool) {
    Path shared = spool.shared();
    return new StdinFiles((Files.exists(shared) ? shared : spool.directory()).resolve(NAME));
  }

  /** The modes let a guest read. Nobody else can come this far. */
  void create(FifoStock bells, int tasks) throws IOException {
    Files.setAttribute(Files.createDirectory(directory), "unix:mode", 0711);
    Files.setAttribute(Files.createFile(data()), "unix:mode", 0644);
    for (int task = 0; task < tasks; task++) {
      bells.put(directory.resolve(task + ".bell"));
    }
  }

  boolean exist() {
    return Files.exists(data());
  }

  long size() throws IOException {
    return Files.size(data());
  }

  void append(byte[] bytes) throws IOException {
    Files.write(data(), bytes, APPEND);
  }

  /** Those of so many tasks whose input has not ended. */
  IdSet readers(int tasks) {
    return Files.exists(directory.resolve("end"))
        ? IdSet.EMPTY
        : IdSet.of(
            IdSet.range(0, tasks - 1).stream().filter(n -> !Files.exists(closed(n))).toArray());
  }

  /** Gives one task no input at all. There must be no data yet. */
  void close(int task) throws IOException {
    Files.write(closed(task), new byte[0]);
  }

  void end() throws IOException {
    Files.write(directory.resolve("end"), new byte[0]);
  }

  /** Wakes the feeders. A job can fill its own bell, so a process does it, with a time limit. */
  Process ring() throws IOException {
    return SystemTools.isolated(
            List.of("timeout", "5", SystemTools.SHELL, "-c", RING, "ring", directory.toString()))
        .redirectOutput(Redirect.DISCARD)
        .redirectError(Redirect.DISCARD)
        .start();
  }

  private Path data() {
    return directory.resolve("data");
  }

  private Path closed(int task) {
    return directory.resolve(task + ".closed");
  }
}
