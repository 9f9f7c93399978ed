package dev.daybook.backend.attached;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plays Flux's side of one whole instance's life, as recorded, and compares the daemon's side. */
class RecordedInstanceTest {
  /** Times, and the keys that only Daybook sends. */
  private static final Set<String> NOT_COMPARED =
      Set.of("timestamp", "starttime", "daybook", "annotations", "nslots");

  private final Map<String, String> recordedKvs = new TreeMap<>();
  private final Map<Long, Message> starts = new HashMap<>();
  private final Map<String, Message> asked = new HashMap<>();
  private final Deque<JsonNode> journaled = new ArrayDeque<>();
  private ScriptedFlux flux;

  @Test
  void theDaemonSaysWhatTheRecordedJobManagerSaid(@TempDir Path root) throws IOException {
    try (ScriptedFlux scripted = new ScriptedFlux(root);
        InputStream recording = getClass().getResourceAsStream("attached-job-manager.jsonl")) {
      flux = scripted;
      flux.start(null);
      withWholeNodes(new String(recording.readAllBytes(), UTF_8))
          .lines()
          .map(Json::parse)
          .forEach(this::play);

      assertThat(starts).hasSize(2);
      assertThat(recordedKvs).hasSize(4);
      starts.keySet().forEach(id -> flux.eventsUntil(new JobId(id), "clean"));
      recordedKvs.forEach(
          (key, text) ->
              assertThat(
                      Kvs.entriesOf(flux.kvs.get(key)).stream()
                          .map(RecordedInstanceTest::comparable))
                  .as(key)
                  .containsExactlyElementsOf(
                      Kvs.entriesOf(withWholeNodes(text)).stream()
                          .map(RecordedInstanceTest::comparable)
                          .toList()));
    }
  }

  /** The recorded job manager gave these exclusive jobs one core a node. Daybook gives all. */
  private static String withWholeNodes(String recorded) {
    return recorded.replaceAll("\"core\": ?\"0\"", "\"core\":\"0-1\"");
  }

  private void play(JsonNode recorded) {
    String topic = recorded.path("topic").asText();
    JsonNode payload = recorded.path("payload");
    switch (recorded.path("dir").asText() + " " + recorded.path("type").asText()) {
      case "s2c request" -> ask(topic, recorded.path("flags").asInt(), payload);
      case "c2s response" ->
          assertThat(comparable(answer(topic))).as(topic).isEqualTo(comparable(payload));
      case "c2s request" -> expect(topic, payload);
      default -> {
        if (topic.equals("job-exec.start")) {
          flux.broker.send(starts.get(payload.path("id").asLong()).response(payload));
        }
      }
    }
  }

  private void ask(String topic, int flags, JsonNode payload) {
    JsonNode body = payload.isNull() ? null : payload;
    if (topic.equals("job-manager.submit")) {
      JsonNode job = payload.at("/jobs/0");
      asked.put(
          topic,
          flux.ingest(
              new JobId(job.path("id").asLong()),
              ScriptedFlux.OWNER,
              (ObjectNode) job.get("jobspec")));
    } else if ((flags & 4) != 0) {
      flux.broker.owner("client").tell(topic, body);
    } else if ((flags & 64) != 0) {
      asked.put(topic, flux.broker.owner("job-list").stream(topic, body));
    } else {
      asked.put(topic, flux.broker.owner("client").request(topic, body));
    }
  }

  /** The recording has one event in each response of the journal, and the daemon may send more. */
  private JsonNode answer(String topic) {
    if (!topic.equals("job-manager.events-journal")) {
      return flux.broker.awaitResponse(asked.get(topic)).result();
    }
    while (journaled.isEmpty()) {
      JsonNode response = flux.broker.awaitResponse(asked.get(topic)).result();
      if (response.path("events").isEmpty()) {
        return response;
      }
      // Flux's own job manager sends annotations, but the one that was recorded did not.
      response
          .path("events")
          .valueStream()
          .filter(event -> !event.path("name").asText().equals("annotations"))
          .forEach(event -> journaled.add(alone(response, event)));
    }
    return journaled.remove();
  }

  private static JsonNode alone(JsonNode response, JsonNode event) {
    ObjectNode one = response.deepCopy();
    one.putArray("events").add(event);
    return one.retain(
        "id",
        "events",
        Map.of("submit", "jobspec", "alloc", "R").getOrDefault(event.path("name").asText(), ""));
  }

  private void expect(String topic, JsonNode payload) {
    switch (topic) {
      case "kvs.commit" -> payload.path("ops").forEach(op -> ScriptedFlux.apply(op, recordedKvs));
      case "job-exec.start" -> {
        Message start = flux.broker.awaitRequest(topic);
        starts.put(payload.path("id").asLong(), start);
        assertThat(start.matchtag()).isZero();
        assertThat(comparable(start.json())).isEqualTo(comparable(payload));
        assertThat(flux.kvs)
            .containsKey(Kvs.directoryOf(new JobId(payload.path("id").asLong())) + ".R");
      }
      case "event.publish" ->
          assertThat(event(flux.broker.awaitRequest(topic).json())).isEqualTo(event(payload));
      default ->
          flux.broker.await(
              topic, sent -> sent.topic().equals(topic) && sent.json().equals(payload));
    }
  }

  private static JsonNode event(JsonNode request) {
    ObjectNode event = request.deepCopy();
    return event.set(
        "payload", Json.parse(ScriptedFlux.decoded(request.path("payload")).replace("\0", "")));
  }

  /** Without what is not compared, with 0 the same as 0.0, and hosts as one list. */
  private static JsonNode comparable(JsonNode value) {
    if (value.isObject() || value.isNull()) {
      ObjectNode copy = Json.object();
      value.forEachEntry(
          (key, member) -> {
            JsonNode kept =
                switch (key) {
                  case "nodelist" -> hosts(member);
                  case "R_lite" -> coresByRank(member);
                  default -> comparable(member);
                };
            boolean isNoLimit = key.equals("expiration") && member.asDouble() == 0;
            if (!NOT_COMPARED.contains(key) && !isNoLimit && !kept.equals(Json.object())) {
              copy.set(key, kept);
            }
          });
      return copy;
    }
    if (value.isArray()) {
      return Json.array()
          .addAll(value.valueStream().map(RecordedInstanceTest::comparable).toList());
    }
    return value.isNumber()
        ? TextNode.valueOf(value.decimalValue().stripTrailingZeros().toPlainString())
        : value;
  }

  /** One entry may stand for several ranks. */
  private static JsonNode coresByRank(JsonNode entries) {
    ObjectNode byRank = Json.object();
    entries.forEach(
        entry ->
            IdSet.parse(entry.path("rank").asText()).stream()
                .forEach(rank -> byRank.set("" + rank, entry.path("children"))));
    return byRank;
  }

  private static JsonNode hosts(JsonNode nodelist) {
    return TextNode.valueOf(
        Hostlist.compress(
            nodelist
                .valueStream()
                .flatMap(part -> Hostlist.expand(part.asText()).stream())
                .toList()));
  }
}
