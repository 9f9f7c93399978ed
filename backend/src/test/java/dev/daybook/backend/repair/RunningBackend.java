package dev.daybook.backend.repair;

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
import java.util.Collections;

/** A daemon of four cores in this process, with a client. */
record RunningBackend(Daemon daemon, Client client) implements AutoCloseable {
  static RunningBackend on(StateDirectory dir) throws IOException {
    Path config = dir.root().resolveSibling("cluster.toml");
    Files.writeString(config, "[[resource.config]]\nhosts = 'node[0-1]'\ncores = '0-1'\n");
    return new RunningBackend(Daemons.start(dir, config), Client.connect(dir.socket()));
  }

  static ObjectNode realJob(String script) {
    ObjectNode jobspec =
        (ObjectNode)
            Json.parse(
                """
                {"version": 1,
                 "resources": [{"type": "slot", "count": 1, "label": "task",
                                "with": [{"type": "core", "count": 1}]}],
                 "tasks": [{"command": ["sh", "-c"], "slot": "task", "count": {"per_slot": 1}}],
                 "attributes": {"system":
                   {"duration": 0, "cwd": "/", "environment": {"PATH": "/usr/bin:/bin"}}}}
                """);
    jobspec.withObject("/tasks/0").withArrayProperty("command").add(script);
    return jobspec;
  }

  static ObjectNode simulated(String duration) {
    ObjectNode jobspec = realJob("true");
    jobspec.withObject("/attributes/system/exec/test").put("run_duration", duration);
    return jobspec;
  }

  static ObjectNode after(JobId antecedent, ObjectNode jobspec) {
    jobspec
        .withObject("/attributes/system")
        .putArray("dependencies")
        .addObject()
        .put("scheme", "afterany")
        .put("value", antecedent.decimal());
    return jobspec;
  }

  JobId submit(JsonNode jobspec) {
    return submit(jobspec, 16);
  }

  JobId submit(JsonNode jobspec, int urgency) {
    String signed = JobspecEnvelope.wrap(Json.bytes(jobspec), ThisUser.ID);
    JsonNode request = Json.object().put("J", signed).put("urgency", urgency);
    return new JobId(client.call("job-ingest.submit", request).required("id").asLong());
  }

  /** Submits short jobs without waiting for each, and returns once nothing is active but some. */
  void runShortJobs(int count, int leftActive) {
    String signed = JobspecEnvelope.wrap(Json.bytes(simulated("1ms")), ThisUser.ID);
    client.pipeline(
        "job-ingest.submit",
        Collections.nCopies(count, signed),
        64,
        each -> Json.object().put("J", each),
        (each, answer) -> assertThat(answer.errnum()).isZero());
    awaitActive(leftActive);
  }

  void awaitActive(int count) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(20))
        .until(
            () -> client.call("job-manager.stats-get", null).path("active_jobs").asInt() == count);
  }

  /** Every job's RFC 43 attributes. */
  JsonNode jobs() {
    ObjectNode request = Json.object();
    request.putArray("attrs").add("all");
    return client.call("job-list.list", request).path("jobs");
  }

  @Override
  public void close() {
    client.close();
    daemon.close();
  }
}
