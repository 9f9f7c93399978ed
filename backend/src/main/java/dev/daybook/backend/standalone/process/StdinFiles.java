package dev.daybook.backend.standalone.process;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.daybook.statemachine.format.IdSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * Where a job's standard input waits for its tasks. The job's shell keeps each task's place in the
 * data, so none of it depends on the daemon.
 */
record StdinFiles(Path directory) {
  static StdinFiles of(Spool spool) {
    return new StdinFiles(spool.directory().resolve("input"));
  }

  /**
   * A guest's shell is handed the directory, open, and the modes let it read. Nobody else can come
   * this far.
   */
  void create() throws IOException {
    Files.setAttribute(Files.createDirectory(directory), "unix:mode", 0711);
    Files.createFile(data());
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

  /** Which of a job's tasks have input that has not ended. */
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

  /** Sets the size of the job's terminal. */
  void resize(int rows, int columns) throws IOException {
    Path draft = Files.writeString(directory.resolve("size.new"), rows + " " + columns);
    Files.setAttribute(draft, "unix:mode", 0644);
    Files.move(draft, directory.resolve("size"), StandardCopyOption.ATOMIC_MOVE);
  }

  private Path data() {
    return directory.resolve("data");
  }

  private Path closed(int task) {
    return directory.resolve(task + ".closed");
  }
}
