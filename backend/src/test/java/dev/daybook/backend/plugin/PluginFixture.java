package dev.daybook.backend.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemon;
import dev.daybook.backend.Daemons;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real daemon of four cores in this process, and plugins written in shell. */
@Timeout(60)
abstract class PluginFixture {
  /** What the shell plugins are written with. Each works in the test's directory. */
  private static final String PRELUDE =
      """
      cd "$(dirname "$0")"
      next() { read -r job && id=${job#*:} && id=${id%%,*}; }
      say() { echo "{\\"id\\": $id, $1}"; }
      first_life() { mkdir lived 2>/dev/null; }
      """;

  @TempDir Path directory;
  private @Nullable Daemon daemon;
  private @Nullable Client client;

  /** A command, as TOML. */
  String shell(String script) throws IOException {
    return "['sh', '" + Files.writeString(directory.resolve("plugin.sh"), PRELUDE + script) + "']";
  }

  Path config(String tables) throws IOException {
    return Files.writeString(
        directory.resolve("cluster.toml"),
        "[[resource.config]]\nhosts = 'node0'\ncores = '0-3'\n" + tables);
  }

  StateDirectory state() {
    return new StateDirectory(directory.resolve("state"));
  }

  void start(String tables) throws IOException {
    daemon = Daemons.start(state(), config(tables));
    connect();
  }

  void connect() {
    client = Client.connect(state().socket());
  }

  @AfterEach
  void stop() {
    if (client != null) {
      client.close();
      client = null;
    }
    if (daemon != null) {
      daemon.close();
      daemon = null;
    }
  }

  Client client() {
    return requireNonNull(client);
  }

  /** A simulated job of one core, with a time limit. */
  static JsonNode request(int seconds) {
    String jobspec =
        """
        {"version": 1,
         "resources": [{"type": "slot", "count": 1, "label": "task",
                        "with": [{"type": "core", "count": 1}]}],
         "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
         "attributes": {"system": {"duration": %d, "environment": {"TOKEN": "secret"},
                                   "exec": {"test": {"run_duration": "1ms"}}}}}
        """
            .formatted(seconds);
    return Json.object().put("J", JobspecEnvelope.wrap(jobspec.getBytes(UTF_8), ThisUser.ID));
  }

  JobId submit(int seconds) {
    return new JobId(client().call("job-ingest.submit", request(seconds)).required("id").asLong());
  }

  /** The contexts of a job's events of one name. */
  List<JsonNode> events(JobId id, String name) {
    ObjectNode request = Json.object().put("id", id.value());
    request.putArray("keys").add("eventlog");
    return client()
        .call("job-info.lookup", request)
        .required("eventlog")
        .asText()
        .lines()
        .map(Json::parse)
        .filter(event -> event.path("name").asText().equals(name))
        .map(event -> event.path("context"))
        .toList();
  }

  JsonNode awaitEvent(JobId id, String name) {
    eventually(() -> !events(id, name).isEmpty());
    return events(id, name).get(0);
  }

  String awaitRefusal(JobId id) {
    return awaitEvent(id, "dispatch-reject").required("reason").asText();
  }

  long awaitPriority(JobId id) {
    return awaitEvent(id, "priority").required("priority").asLong();
  }

  JsonNode status() {
    return client().call("daybook.status", null);
  }

  void awaitProblem(String text) {
    eventually(() -> status().required("problems").path(0).asText().contains(text));
    assertThat(status().required("health").asText()).isEqualTo("degraded");
  }

  void awaitHealth() {
    eventually(() -> status().required("problems").isEmpty());
  }

  static void eventually(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .until(condition);
  }
}
