package dev.daybook.cli.serve;

import dev.daybook.backend.host.Systemd;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.print.Terminal;
import java.io.IOException;

/** Runs a daemon until it ends, or the process is told to stop. */
final class Foreground {
  interface Waiting {
    void awaitEnd() throws IOException;
  }

  private Foreground() {}

  static void run(Invocation invocation, String ready, AutoCloseable daemon, Waiting waiting)
      throws IOException {
    Terminal terminal = invocation.terminal();
    Thread stop = new Thread(() -> Runtime.getRuntime().halt(close(daemon, terminal)));
    // Being asked to stop is a success, which only a halt in the hook can tell the JVM.
    Runtime.getRuntime().addShutdownHook(stop);
    try {
      terminal.line("ready: " + ready);
      terminal.flush();
      Systemd.notifyReady(invocation.caller().variable("NOTIFY_SOCKET"));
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
