package dev.daybook.cli.command;

import java.io.IOException;

/** A class with picocli's annotations, run once its options are filled in. */
public interface Subcommand {
  /**
   * Returns the exit code. An exception is shown as its message alone, and exits with 1, or with 2
   * if it is a {@link UsageException}.
   */
  int run(Invocation invocation) throws IOException;
}
