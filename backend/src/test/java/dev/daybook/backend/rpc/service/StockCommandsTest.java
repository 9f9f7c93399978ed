package dev.daybook.backend.rpc.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.backend.Daemon;
import dev.daybook.backend.Daemons;
import dev.daybook.journal.StateDirectory;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real {@code flux} against a daemon. */
class StockCommandsTest {
  private static final String CONFIG =
      """
      [[resource.config]]
      hosts = "node[0-3]"
      cores = "0-1"
      [policy.jobspec.defaults.system]
      queue = "batch"
      duration = "10m"
      [queues.batch]
      policy.limits.duration = "2h"
      [queues.debug]
      hosts = "node[2-3]"
      """;

  private final SoftAssertions softly = new SoftAssertions();

  @Test
  @SuppressWarnings("try") // The commands reach the daemon through its socket.
  void eachStockCommandWorks(@TempDir Path root) throws Exception {
    assumeTrue(
        Arrays.stream(System.getenv().getOrDefault("PATH", "").split(":"))
            .anyMatch(directory -> Files.isExecutable(Path.of(directory, "flux"))),
        "flux is not on PATH");
    StateDirectory dir = new StateDirectory(root.resolve("state"));
    Files.writeString(root.resolve("consumers.py"), resource("consumers.py"));
    List<String> lines =
        resource("stock-commands.txt").lines().filter(line -> !line.startsWith("#")).toList();

    try (Daemon unused = Daemons.start(dir, Files.writeString(root.resolve("site.toml"), CONFIG))) {
      for (String line : lines) {
        String[] commandAndOutcome = line.split(" => ", 2);
        String[] codeAndOutput = commandAndOutcome[1].split(" ", 2);
        check(dir, commandAndOutcome[0], Integer.parseInt(codeAndOutput[0]), codeAndOutput[1]);
      }
    }
    softly.assertAll();
  }

  private void check(StateDirectory dir, String command, int code, String pattern)
      throws IOException, InterruptedException {
    Path output = dir.root().resolveSibling("output");
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", command)
            .directory(dir.root().resolveSibling("").toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().put("FLUX_URI", "local://" + dir.socket());
    Process shell = builder.start();
    if (!shell.waitFor(30, TimeUnit.SECONDS)) {
      shell.descendants().forEach(ProcessHandle::destroyForcibly);
      shell.destroyForcibly().waitFor();
    }
    String said = Files.readString(output);
    softly.assertThat(shell.exitValue()).as("%s said %s", command, said).isEqualTo(code);
    softly.assertThat(said).as(command).containsPattern(pattern);
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(StockCommandsTest.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
