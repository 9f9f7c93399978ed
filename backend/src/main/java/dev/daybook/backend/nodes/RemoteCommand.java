package dev.daybook.backend.nodes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.plugin.SiteScripts;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A run of one of this package's shell scripts. Immutable. */
record RemoteCommand(List<String> arguments, Map<String, String> variables) {
  private static final String SCRIPT = source("script.sh");
  private static final String TASKS = source("tasks.sh");

  /** Keeps a prolog or epilog. */
  static RemoteCommand script(List<String> arguments, Map<String, String> variables) {
    return shell(SCRIPT, arguments, variables);
  }

  /** Looks at whether a job's processes have obeyed a signal. */
  static RemoteCommand tasks(Signal signal, JobId job) {
    return shell(TASKS, List.of(signal.name(), job.decimal()), Map.of());
  }

  private static RemoteCommand shell(
      String source, List<String> arguments, Map<String, String> variables) {
    return new RemoteCommand(
        Stream.concat(Stream.of("/bin/sh", "-c", source, "daybook"), arguments.stream()).toList(),
        variables);
  }

  /** RFC 42's command object. */
  ObjectNode toJson() {
    ObjectNode command = Json.object().put("cwd", "/");
    arguments.forEach(command.putArray("cmdline")::add);
    variables.forEach(command.putObject("env").put("PATH", SiteScripts.PATH)::put);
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
