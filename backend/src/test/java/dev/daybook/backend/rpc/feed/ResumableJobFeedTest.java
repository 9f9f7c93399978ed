package dev.daybook.backend.rpc.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemon;
import dev.daybook.backend.Daemons;
import dev.daybook.backend.rpc.service.RecordedExchange;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobMachine;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A consumer subscribes when three jobs wait. Then they change, and the daemon restarts. */
@SuppressWarnings("try") // A daemon is used through its socket.
class ResumableJobFeedTest {
  private static StateDirectory dir;
  private static long subscribed;
  private static JsonNode noted;
  private static List<JsonNode> whole;

  @BeforeAll
  static void makeHistory(@TempDir Path root) throws IOException {
    dir = new StateDirectory(root.resolve("state"));
    try (Daemon daemon = Daemons.start(dir, null);
        Client client = Client.connect(dir.socket())) {
      client.call("job-manager.queue-start", Json.object().put("start", false));
      JsonNode cancelled = submit(client);
      noted = submit(client);
      JsonNode wordy = submit(client);
      memo(client, noted, "{\"colour\": \"red\"}");
      client.pipeline(
          "job-manager.memo",
          Collections.nCopies(300, wordy),
          300,
          id -> memoOf(id, "{\"n\": 1}"),
          (id, answer) -> answer.result());
      subscribed = client.call("daybook.status", null).at("/journal/seq").asLong();
      client.call(
          "job-manager.raise",
          Json.object().put("type", "cancel").put("severity", 0).set("id", cancelled));
      memo(client, wordy, "{}");
      memo(client, wordy, "{\"a\\u0000b\": 99999999999999999999}");
      memo(client, wordy, "{\"k\":".repeat(48) + "1" + "}".repeat(48));
      assertThatThrownBy(() -> memo(client, wordy, "{\"k\":".repeat(49) + "1" + "}".repeat(49)))
          .hasMessageContaining("nested deeper than 48");
      client.stream(
          "job-list.list",
          Json.parse("{\"attrs\": [\"all\"]}"),
          listed -> assertThat(listed.path("jobs")).isNotEmpty());
      submit(client);
    }
    try (Daemon daemon = Daemons.start(dir, null);
        Client client = Client.connect(dir.socket())) {
      client.call("job-manager.urgency", Json.object().put("urgency", 3).set("id", noted));
    }
    whole = read(dir, feed(dir).start(cut(dir, Until.seq(subscribed))));
  }

  private static JsonNode submit(Client client) {
    ObjectNode request = RecordedExchange.of("submit-urgency").request("job-ingest.submit");
    byte[] jobspec = JobspecEnvelope.open(request.path("J").asText()).jobspec();
    request.put("J", JobspecEnvelope.wrap(jobspec, ThisUser.ID));
    return client.call("job-ingest.submit", request).path("id");
  }

  private static void memo(Client client, JsonNode id, String memo) {
    client.call("job-manager.memo", memoOf(id, memo));
  }

  private static JsonNode memoOf(JsonNode id, String memo) {
    return Json.object().<ObjectNode>set("id", id).set("memo", Json.parse(memo));
  }

  private static ResumableJobFeed feed(StateDirectory state) {
    return new ResumableJobFeed(new JobFeed(true, name -> true), state);
  }

  private static ResumableJobFeed.Cut cut(StateDirectory state, Until until) throws IOException {
    Rebuild rebuild = Rebuild.of(state, until);
    return ResumableJobFeed.Cut.of(rebuild.state(), rebuild.seq());
  }

  /** The responses, as they come off the wire. */
  private static List<JsonNode> read(StateDirectory state, JournalFeed.Content content)
      throws IOException {
    List<JsonNode> responses = new ArrayList<>();
    content.backlog().forEachRemaining(response -> response.ifPresent(responses::add));
    try (EventTail tail = EventTail.open(state, content.after())) {
      for (JournalEvent event = tail.next(); event != null; event = tail.next()) {
        responses.addAll(content.live().apply(event));
      }
    }
    return responses.stream().map(response -> Json.parse(Json.bytes(response))).toList();
  }

  private static List<JsonNode> events(String name) {
    return whole.stream()
        .flatMap(response -> response.path("events").valueStream())
        .filter(event -> event.path("name").asText().equals(name))
        .toList();
  }

  @Test
  void afterAnyResponseTheRestFollowsWithNothingLostOrRepeated() throws IOException {
    ResumableJobFeed.Cut now = cut(dir, Until.END);
    assertThat(events("submit")).hasSize(4);
    assertThat(events("memo")).hasSize(304);
    assertThat(events("flux-restart")).hasSize(3);
    assertThat(whole.get(4).path("id").asLong())
        .as("after two jobs, and one in two parts")
        .isEqualTo(-1);

    for (int sent = 1; sent <= whole.size(); sent++) {
      assertThat(read(dir, feed(dir).resume(whole.get(sent - 1), now)))
          .as("after response %s", sent)
          .isEqualTo(whole.subList(sent, whole.size()));
    }
  }

  @Test
  void annotationsRepeatTheMemosThatTheyWouldWipe() {
    assertThat(events("annotations"))
        .last()
        .extracting(event -> event.path("context").toString())
        .isEqualTo("{\"annotations\":{\"user\":{\"colour\":\"red\"}}}");
  }

  @Test
  void noMemoIsOneThatJobListWouldExitOn() {
    assertThat(events("memo"))
        .map(event -> event.path("context").toString())
        .contains("{}", "{\"a\uFFFDb\":\"99999999999999999999\"}");
  }

  @Test
  void theBacklogHasAPriorityThatNoEventlogKeeps() throws IOException {
    Job job = Objects.requireNonNull(cut(dir, Until.END).jobs().find(new JobId(noted.asLong())));
    Job raised = JobMachine.apply(job, job.submitted(), new JobEvent.Priority(77));

    assertThat(new AnnotatedEvents().history(job)).isEqualTo(job.eventlog());
    assertThat(new AnnotatedEvents().history(raised))
        .last()
        .extracting(Job.Logged::event)
        .isEqualTo(new JobEvent.Priority(77));
  }

  @Test
  void retentionEndsAStreamOnlyIfItHasMissedSomething(@TempDir Path root) throws IOException {
    StateDirectory brief = new StateDirectory(root.resolve("state"));
    Path config =
        Files.writeString(root.resolve("brief.toml"), "[journal]\nretention-size = '1K'\n");
    List<JsonNode> sent;
    try (Daemon daemon = Daemons.start(brief, config);
        Client client = Client.connect(brief.socket())) {
      client.call("job-manager.queue-start", Json.object().put("start", false));
      ResumableJobFeed.Cut empty = cut(brief, Until.END);
      memo(client, submit(client), "{\"n\": 1}");
      sent = read(brief, feed(brief).start(empty));
      for (int i = 0; i < 5; i++) {
        client.call(
            "job-manager.queue-enable",
            Json.object().put("enable", i % 2 == 1).put("all", true).put("reason", "test"));
        client.call("daybook.journal-snapshot", null);
      }
    }
    ResumableJobFeed.Cut now = cut(brief, Until.END);

    assertThat(read(brief, feed(brief).resume(sent.get(sent.size() - 1), now))).isEmpty();
    assertThatThrownBy(() -> read(brief, feed(brief).resume(sent.get(0), now)))
        .hasMessageContaining("no longer kept");
  }
}
