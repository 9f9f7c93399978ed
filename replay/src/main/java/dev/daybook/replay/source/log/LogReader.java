package dev.daybook.replay.source.log;

import dev.daybook.statemachine.format.FormatException;
import java.nio.file.Path;

/** Reads one system's log, which may lie in several files. */
public interface LogReader {
  /** Takes what a reader finds. */
  interface Sink {
    /** Throws FormatException if the job cannot be. The reader may change it afterwards. */
    void add(LoggedJob job);

    /** The file and line that is being read. */
    Place place();

    /** For a line that turned out to be bad only later. */
    void leaveOut(Place place, String problem);

    void note(String text);
  }

  record Place(Path file, long line) {
    @Override
    public String toString() {
      return file + ":" + line;
    }
  }

  /** Nothing more of a file can be read. */
  final class UnusableException extends FormatException {
    private static final long serialVersionUID = 1;

    public UnusableException(String message) {
      super(message);
    }
  }

  default void beginFile() {}

  /** Throws FormatException for a line that has to be left out. */
  void line(String text);

  /** After the last line of the last file. */
  void finish();

  /**
   * Adds to a job what was read of it only later. It is called for each job after {@link #finish},
   * and may be again.
   */
  default void complete(LoggedJob job) {}

  /** After {@link #complete} has been called for every job. */
  default void reportUnused() {}
}
