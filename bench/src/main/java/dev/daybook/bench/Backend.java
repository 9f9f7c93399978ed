package dev.daybook.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.protocol.Client;
import dev.daybook.backend.protocol.Envelope;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.stream.Stream;

/** A daemon on a scratch directory, and a client of it. */
final class Backend implements AutoCloseable {
  private static final int SUBMISSIONS_IN_FLIGHT = 256;

  private final Path launcher;
  private final Path scratch = Files.createTempDirectory("daybook-bench");
  private final long userid =
      Integer.toUnsignedLong((Integer) Files.getAttribute(scratch, "unix:uid"));
  private Process process;
  private Client client;

  Backend(Path launcher, String config) throws IOException {
    this.launcher = launcher;
    Files.writeString(scratch.resolve("config.toml"), config);
    process = start();
    client = connect();
  }

  private Process start() throws IOException {
    Process started =
        new ProcessBuilder(
                launcher.toString(),
                "serve",
                "--state",
                scratch.toString(),
                "--config",
                scratch.resolve("config.toml").toString())
            .redirectError(scratch.resolve("log").toFile())
            .start();
    if (started.inputReader(UTF_8).readLine() == null) {
      throw new IOException(
          "the daemon did not start: " + Files.readString(scratch.resolve("log")));
    }
    return started;
  }

  private Client connect() {
    return Client.connect(new StateDirectory(scratch).socket());
  }

  void killAndRestart() throws IOException {
    kill();
    process = start();
    client = connect();
  }

  long pid() {
    return process.pid();
  }

  JsonNode call(String topic, JsonNode request) {
    return client.call(topic, request);
  }

  void setQueueStarted(boolean started) {
    call("job-manager.queue-start", Json.object().put("start", started));
  }

  long jobsIn(String state) {
    return call("daybook.status", Json.object()).path("jobs").path(state).asLong();
  }

  /** Submits simulated one-core jobs, and returns when all are acknowledged. */
  void submit(int count, String runTime) {
    String jobspec =
        """
        {"version":1,"resources":[{"type":"slot","count":1,"label":"task","with":[{"type":"core","count":1}]}],\
        "tasks":[{"command":["app"],"slot":"task","count":{"per_slot":1}}],\
        "attributes":{"system":{"duration":0,"cwd":"/tmp","exec":{"test":{"run_duration":"RUN_TIME"}}}}}"""
            .replace("RUN_TIME", runTime);
    JsonNode request =
        Json.object()
            .put("J", Envelope.wrap(jobspec.getBytes(UTF_8), userid))
            .put("urgency", 16)
            .put("flags", 0);
    client.pipeline(
        "job-ingest.submit",
        Collections.nCopies(count, request),
        SUBMISSIONS_IN_FLIGHT,
        same -> same,
        (same, answer) -> answer.result());
  }

  private void kill() {
    client.close();
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() throws IOException {
    kill();
    try (Stream<Path> files = Files.walk(scratch)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
