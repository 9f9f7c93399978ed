package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.ConnectionException;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;

/** What the tests of crashes do with a real backend's jobs. */
record CrashTestJobs(RealBackend backend) {
  List<Long> submitUntilKilled(int killAfter) {
    List<Long> ids = new ArrayList<>();
    List<JsonNode> requests =
        Collections.nCopies(1_000_000, TestJob.shell("true").request(backend.file("")));
    BiConsumer<JsonNode, Message> onAnswer =
        (request, answer) -> {
          ids.add(answer.result().required("id").asLong());
          if (ids.size() == killAfter) {
            backend.kill();
          }
        };
    assertThatThrownBy(
            () ->
                backend
                    .client()
                    .pipeline("job-ingest.submit", requests, 128, request -> request, onAnswer))
        .isInstanceOf(ConnectionException.class);
    return ids;
  }

  List<Long> listIds() {
    List<Long> ids = new ArrayList<>();
    backend.client().stream(
        "job-list.list",
        Json.parse("{\"attrs\": []}"),
        item -> item.path("jobs").forEach(job -> ids.add(job.required("id").asLong())));
    return ids;
  }

  void startQueue(boolean start) {
    backend.client().call("job-manager.queue-start", Json.object().put("start", start));
  }

  JobId running(String name, TestJob job) {
    JobId id = backend.submit(job);
    eventually().until(() -> Files.exists(backend.file(name + ".starts")));
    return id;
  }

  void assertEnded(JobId id, String name, int code) throws IOException {
    JsonNode eventlog = backend.eventlogUntilInactive(id);
    assertThat(eventlog.findValuesAsText("name"))
        .as("%s", eventlog)
        .containsOnlyOnce("alloc", "start", "finish")
        .doesNotContain("exception");
    assertThat(backend.job(id).required("waitstatus").asInt()).isEqualTo(code << 8);
    assertThat(Files.readAllLines(backend.file(name + ".starts"))).as("starts").hasSize(1);
  }
}
