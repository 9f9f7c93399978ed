package dev.daybook.cli.launched;

import static dev.daybook.cli.launched.RealBackend.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.protocol.Client;
import dev.daybook.backend.protocol.ConnectionException;
import dev.daybook.backend.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(120)
class RestartIT {
  @RegisterExtension final RealBackend backend = new RealBackend();

  @Test
  void everyAcknowledgedJobSurvivesAKillAndNoIdIsReused() throws Exception {
    List<Long> acknowledged = new ArrayList<>();
    List<Long> listed = List.of();
    backend.start();
    startQueue(false);

    for (int killAfter : new int[] {1, 100, 400}) {
      List<Long> round = submitUntilKilled(killAfter);
      assertThat(round).hasSizeGreaterThanOrEqualTo(killAfter);
      assertThat(Collections.min(round))
          .isGreaterThan(listed.stream().max(Long::compare).orElse(0L));
      acknowledged.addAll(round);

      backend.start();
      listed = listIds();
      assertThat(listed).doesNotHaveDuplicates().containsAll(acknowledged);
    }
    assertThat(acknowledged).doesNotHaveDuplicates().isSorted();
  }

  @Test
  void jobsOutliveAKillAndThoseThatEndMeanwhileKeepTheirExitCodes() throws Exception {
    backend.start();
    JobId survivor = running("survivor", TestJob.gated("survivor", 0));
    JobId failing = running("failing", TestJob.gated("failing", 7));
    JobId punctual = running("punctual", TestJob.gated("punctual", 0).limitedTo(3));
    double expiration = backend.job(punctual).required("expiration").asDouble();

    backend.kill();
    Files.createFile(backend.file("failing.go"));
    Files.createFile(backend.file("punctual.go"));
    eventually().until(() -> System.currentTimeMillis() / 1000.0 > expiration);
    backend.start();

    assertEnded(failing, "failing", 7);
    assertEnded(punctual, "punctual", 0);
    assertThat(backend.job(survivor).has("t_cleanup")).isFalse();
    Files.createFile(backend.file("survivor.go"));
    assertEnded(survivor, "survivor", 0);
  }

  @Test
  void sigtermLeavesJobsRunningAndAStoppedQueueStaysStoppedThroughAnyRestart() throws Exception {
    backend.start();
    JobId survivor = running("survivor", TestJob.gated("survivor", 3));
    startQueue(false);
    JobId waiting = backend.submit(TestJob.shell("echo >>waiting.starts"));

    assertThat(backend.terminate()).isZero();
    backend.start();
    backend.kill();
    backend.start();

    Files.createFile(backend.file("survivor.go"));
    assertEnded(survivor, "survivor", 3);
    assertThat(backend.job(waiting).has("t_run")).isFalse();
    startQueue(true);
    assertEnded(waiting, "waiting", 0);
  }

  @Test
  void aSecondBackendSaysWhoHoldsTheLockAndLeavesTheFirstServing() throws Exception {
    backend.start();

    Launched second = backend.daybook("serve");

    assertThat(second.exitCode()).isEqualTo(1);
    assertThat(second.err()).hasLineCount(1).contains(Long.toString(backend.process().pid()));
    try (Client fresh = Client.connect(backend.state().resolve("socket"))) {
      assertThat(fresh.call("daybook.status", null).path("health").asText()).isEqualTo("ready");
    }
  }

  private List<Long> submitUntilKilled(int killAfter) {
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

  private List<Long> listIds() {
    List<Long> ids = new ArrayList<>();
    backend.client().stream(
        "job-list.list",
        Json.parse("{\"attrs\": []}"),
        item -> item.path("jobs").forEach(job -> ids.add(job.required("id").asLong())));
    return ids;
  }

  private void startQueue(boolean start) {
    backend.client().call("job-manager.queue-start", Json.object().put("start", start));
  }

  private JobId running(String name, TestJob job) {
    JobId id = backend.submit(job);
    eventually().until(() -> Files.exists(backend.file(name + ".starts")));
    return id;
  }

  private void assertEnded(JobId id, String name, int code) throws IOException {
    JsonNode eventlog = backend.eventlogUntilInactive(id);
    assertThat(eventlog.findValuesAsText("name"))
        .as("%s", eventlog)
        .containsOnlyOnce("alloc", "start", "finish")
        .doesNotContain("exception");
    assertThat(backend.job(id).required("waitstatus").asInt()).isEqualTo(code << 8);
    assertThat(Files.readAllLines(backend.file(name + ".starts"))).as("starts").hasSize(1);
  }
}
