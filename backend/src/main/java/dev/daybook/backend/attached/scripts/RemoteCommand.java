package dev.daybook.backend.attached.scripts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A run of one of this package's shell scripts. Immutable. */
record RemoteCommand(List<String> arguments) {
  private static final String SCRIPT = source("script.sh");
  private static final String TASKS = source("daybook-signal");

  /** Keeps a prolog, an epilog or housekeeping. */
  static RemoteCommand script(List<String> arguments) {
    return shell(SCRIPT, arguments);
  }

  /** Looks at whether a job's processes have obeyed a signal. */
  static RemoteCommand tasks(SuspensionSignal signal, JobId job, Optional<String> imp) {
    return shell(TASKS, List.of(signal.name(), job.decimal(), imp.orElse("")));
  }

  private static RemoteCommand shell(String source, List<String> arguments) {
    return new RemoteCommand(
        Stream.concat(Stream.of("/bin/sh", "-c", source, "daybook"), arguments.stream()).toList());
  }

  /** RFC 42's command object. With no environment or directory, it gets its broker's. */
  ObjectNode toJson() {
    ObjectNode command = Json.object();
    arguments.forEach(command.putArray("cmdline")::add);
    command.putObject("env");
    command.putObject("opts");
    command.putArray("channels");
    return command;
  }

  private static String source(String name) {
    try (InputStream in = requireNonNull(RemoteCommand.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
