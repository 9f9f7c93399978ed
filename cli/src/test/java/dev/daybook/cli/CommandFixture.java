package dev.daybook.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.CallingProcess;
import dev.daybook.cli.command.ProcessLimits;
import dev.daybook.cli.print.Terminal;
import dev.daybook.statemachine.format.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the command in this process, as user 1000 in /tmp, against a scripted backend. */
@Timeout(30)
abstract class CommandFixture {
  record Result(int code, String out, String err) {
    List<JsonNode> jsonLines() {
      return out.lines().map(Json::parse).toList();
    }
  }

  @TempDir Path state;
  ScriptedBackend backend;
  final Map<String, String> environment = new HashMap<>();
  Charset charset = UTF_8;
  int columns = Integer.MAX_VALUE;
  String input = "";

  @BeforeEach
  void startBackend() throws IOException {
    backend = new ScriptedBackend(state.resolve("socket"));
    environment.put("DAYBOOK_STATE", state.toString());
  }

  @AfterEach
  void stopBackend() throws IOException {
    backend.close();
  }

  /** Runs a command line whose words hold no spaces. */
  Result daybook(String line) {
    return daybook(List.of(line.split(" ")));
  }

  Result daybook(List<String> arguments) {
    var in = new ByteArrayInputStream(input.getBytes(UTF_8));
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int code =
        Main.run(
            new CallingProcess(arguments, environment, "/tmp", 1000, in, ProcessLimits.NONE),
            new Terminal(out, err, charset, () -> columns));
    return new Result(code, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Reads a command line, throws if it is bad usage, and runs nothing. */
  void parse(List<String> arguments) {
    OutputStream nowhere = OutputStream.nullOutputStream();
    Main.dispatcher(
            new CallingProcess(
                arguments,
                environment,
                "/tmp",
                1000,
                InputStream.nullInputStream(),
                ProcessLimits.NONE),
            new Terminal(nowhere, nowhere, charset, () -> columns))
        .parse();
  }

  /** Copies a directory's files into another, and returns that. */
  static Path copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path target = to.resolve(from.relativize(file).toString());
        Files.createDirectories(target.getParent());
        Files.copy(file, target);
      }
    }
    return to;
  }
}
