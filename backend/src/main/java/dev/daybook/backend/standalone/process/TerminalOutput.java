package dev.daybook.backend.standalone.process;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads what a job's first task has written to its terminal. It keeps no file open. */
public final class TerminalOutput {
  private static final int PIECE_BYTES = 64 << 10;

  private final Spool spool;
  private long offset;
  private boolean isFinished;

  private TerminalOutput(Spool spool, long offset) {
    this.offset = offset;
    this.spool = spool;
  }

  /** Empty unless the job has started with an interactive terminal. */
  public static Optional<TerminalOutput> open(Path root, JobId id, long offset) throws IOException {
    Spool spool = new Spool(root, id);
    return TaskLayout.read(spool)
        .filter(TaskLayout::isInteractive)
        .map(layout -> new TerminalOutput(spool, offset));
  }

  /** The bytes that are new, which may be none. */
  public byte[] read() throws IOException {
    // Looked at first, so that the file is whole if it is true.
    boolean isDone = Files.exists(spool.done());
    Path file = spool.output(0, OutputStreamKind.STDOUT);
    if (file.toFile().length() <= offset) {
      isFinished = isDone;
      return new byte[0];
    }
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(offset);
      byte[] bytes = in.readNBytes(PIECE_BYTES);
      offset += bytes.length;
      return bytes;
    }
  }

  public boolean isFinished() {
    return isFinished;
  }
}
