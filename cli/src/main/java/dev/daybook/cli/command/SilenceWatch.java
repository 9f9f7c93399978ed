package dev.daybook.cli.command;

import dev.daybook.cli.print.Terminal;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.ConnectionException;
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.FormatException;

/**
 * Tells the user when the backend stops answering, as one that has been stopped or is stalled still
 * takes connections. It asks on a connection of its own, since the command's may rightly be quiet.
 */
final class SilenceWatch implements AutoCloseable {
  private static final long FIRST_PAUSE_MILLIS = 1000;
  private static final long PATIENCE_MILLIS = 2000;

  /** Thousands of commands may be waiting for their jobs. */
  private static final long LONGEST_PAUSE_MILLIS = 30_000;

  private final Endpoint endpoint;
  private final Terminal terminal;
  private final Thread thread = new Thread(this::watch, "silence-watch");

  SilenceWatch(Endpoint endpoint, Terminal terminal) {
    this.endpoint = endpoint;
    this.terminal = terminal;
    thread.setDaemon(true);
    thread.start();
  }

  private void watch() {
    try {
      for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(4 * pause, LONGEST_PAUSE_MILLIS)) {
        Thread.sleep(pause);
        Thread question = new Thread(this::ask, "silence-question");
        question.setDaemon(true);
        question.start();
        question.join(PATIENCE_MILLIS);
        if (question.isAlive()) {
          terminal.message(
              "the backend at "
                  + endpoint.socket()
                  + " does not answer; it may be stopped or overloaded. Still waiting; Ctrl-C gives up");
          question.join();
        }
      }
    } catch (InterruptedException commandIsOver) {
      return;
    }
  }

  private void ask() {
    try (Client client = endpoint.connect()) {
      client.call("daybook.ping", null);
    } catch (RefusedException | ConnectionException | FormatException e) {
      // A refusal is an answer, and the command reports a lost backend itself.
      return;
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
