package dev.daybook.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.cli.command.CallingProcess;
import dev.daybook.cli.print.Terminal;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Runs the usual commands, so that Java can list the classes that they load and the launcher can
 * archive those. Its state directory is a scratch one, in the working directory.
 */
final class Rehearsal {
  /** The system property that asks for a rehearsal, of a {@code client} or a {@code backend}. */
  static final String PROPERTY = "daybook.rehearse";

  private static final List<String> OF_CLIENTS =
      List.of(
          "submit -n 1 -t 1m true",
          "submit --cc 1-2 true",
          "jobs",
          "jobs -a --json",
          "eventlog 1",
          "cancel 1",
          "resource list",
          "status");

  private static final List<String> OF_HISTORY =
      List.of(
          "run true",
          "journal snapshot",
          "journal verify",
          "replay jobs state",
          "replay why state last");

  private final CallingProcess process;
  private final BiConsumer<CallingProcess, Terminal> daybook;

  Rehearsal(CallingProcess process, BiConsumer<CallingProcess, Terminal> daybook) {
    this.process = process;
    this.daybook = daybook;
  }

  void perform(String role) throws IOException {
    boolean backend = role.equals("backend");
    if (backend) {
      startBackend();
    } else {
      RehearsalBackend.listen(
          new StateDirectory(Files.createDirectory(process.path("state"))).socket());
    }
    Terminal terminal = Terminal.ofThisProcess(Map.of());
    OF_CLIENTS.forEach(line -> run(line, terminal));
    if (backend) {
      OF_HISTORY.forEach(line -> run(line, terminal));
    }
  }

  /** Returns once it is ready or has failed. It stops with the process. */
  private void startBackend() throws IOException {
    var printed = new PipedInputStream();
    var output = new PipedOutputStream(printed);
    new Thread(() -> run("serve", new Terminal(output, output, UTF_8, () -> 80))).start();
    printed.read();
  }

  private void run(String line, Terminal terminal) {
    var caller =
        new CallingProcess(
            List.of(line.split(" ", -1)),
            Map.of("DAYBOOK_STATE", "state"),
            process.directory(),
            process.userid(),
            InputStream.nullInputStream(),
            process.limits());
    daybook.accept(caller, terminal);
  }
}
