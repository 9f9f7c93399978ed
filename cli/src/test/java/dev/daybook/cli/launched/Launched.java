package dev.daybook.cli.launched;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A process that a test started. Its output goes to files, so it never blocks on a pipe. */
record Launched(Process process, Path stdout, Path stderr) {
  /** What it has printed so far. */
  String out() throws IOException {
    return Files.readString(stdout);
  }

  String err() throws IOException {
    return Files.readString(stderr);
  }

  Launched awaitOutput(String text) throws IOException {
    RealBackend.eventually().until(() -> out().contains(text) || !process.isAlive());
    assertThat(out()).as("stdout, with this on stderr: %s", err()).contains(text);
    return this;
  }

  int exitCode() throws InterruptedException {
    assertThat(process.waitFor(120, SECONDS)).as("it ends").isTrue();
    return process.exitValue();
  }

  /** Its whole output, once it has succeeded. */
  String result() throws IOException, InterruptedException {
    assertThat(exitCode()).as("exit code, after: %s%s", out(), err()).isZero();
    return out();
  }

  List<JsonNode> jsonLines() throws IOException, InterruptedException {
    return result().lines().map(Json::parse).toList();
  }

  void signal(String name) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }
}
