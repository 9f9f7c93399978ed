package dev.daybook.cli.serve;

import dev.daybook.cli.print.Terminal;
import java.io.IOException;

/** Runs a daemon until it ends, or the process is told to stop. */
final class Foreground {
  interface Waiting {
    void awaitEnd() throws IOException;
  }

  private Foreground() {}

  static void run(Terminal terminal, String ready, AutoCloseable daemon, Waiting waiting)
      throws IOException {
    Thread stop = new Thread(() -> Runtime.getRuntime().halt(close(daemon, terminal)));
    // Being asked to stop is a success, which only a halt in the hook can tell the JVM.
    Runtime.getRuntime().addShutdownHook(stop);
    try {
      terminal.line("ready: " + ready);
      terminal.flush();
      waiting.awaitEnd();
    } catch (IOException | RuntimeException e) {
      Runtime.getRuntime().removeShutdownHook(stop);
      throw e;
    }
  }

  private static int close(AutoCloseable daemon, Terminal terminal) {
    try {
      daemon.close();
      return 0;
    } catch (Exception e) {
      terminal.message("could not stop cleanly: " + e.getMessage());
      return 1;
    }
  }
}
