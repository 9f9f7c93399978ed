package dev.daybook.backend.rpc.service;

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
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Replays every recording, in the order in which they were made, so that each finds the jobs that
 * the earlier ones left. {@link Answers} says what may differ from Flux.
 */
class RecordedSessionTest {
  private static final long ME = ThisUser.ID;
  private static final String HOSTNAME = hostname();
  private static final String NODES =
      "[resource]\nnoverify = true\n[[resource.config]]\nhosts = 'node[0-3]'\ncores = '0-1'\n";
  private static final String QUEUES =
      """
      [queues.batch.policy.limits]
      duration = "1h"
      [queues.debug]
      [policy.jobspec.defaults.system]
      queue = "batch"
      duration = "10m"
      """;

  /** A request, with what Flux had answered by some point of the recording, and what we have. */
  private record Exchange(JsonNode request, List<JsonNode> theirs, List<JsonNode> ours) {
    boolean wasLeftOpen() {
      return theirs.isEmpty()
          || (isStreaming(request) && !theirs.get(theirs.size() - 1).has("errnum"));
    }

    boolean isOver() {
      return !ours.isEmpty() && (!isStreaming(request) || ours.get(ours.size() - 1).has("errnum"));
    }
  }

  private final Map<Long, Long> ourIds = new HashMap<>();
  private StateDirectory dir;
  private Daemon daemon;

  @BeforeEach
  void start(@TempDir Path root) throws IOException {
    dir = new StateDirectory(root.resolve("state"));
    daemon = start(NODES);
  }

  private Daemon start(String config) throws IOException {
    return Daemons.start(dir, Files.writeString(dir.root().resolveSibling("site.toml"), config));
  }

  @AfterEach
  void stop() {
    cancelAll();
    daemon.close();
  }

  @TestFactory
  Stream<DynamicTest> eachCommandIsAnsweredAsFluxAnsweredIt() throws IOException {
    try (InputStream in = requireNonNull(getClass().getResourceAsStream("session.txt"))) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(
              name ->
                  DynamicTest.dynamicTest(
                      name,
                      () ->
                          org.junit.jupiter.api.Assertions.assertTimeoutPreemptively(
                              Duration.ofSeconds(20), () -> step(name), name)));
    }
  }

  private void step(String name) throws IOException {
    switch (name) {
      case "submit-dependency" -> startTheUnrecordedSleeper();
      case "queue-start-named" -> {
        daemon.close();
        daemon = start(NODES + QUEUES);
      }
      default -> {}
    }
    if (name.equals("err-unsatisfiable")) {
      refuseWhatFluxFailedLater(RecordedExchange.of(name));
    } else {
      replay(name);
    }
    awaitQuickJobs();
  }

  private void replay(String name) throws IOException {
    Map<String, Integer> matchtags = new HashMap<>();
    List<Exchange> exchanges = new ArrayList<>();
    try (Wire wire = new Wire(dir.socket())) {
      for (JsonNode line : RecordedExchange.of(name).messages()) {
        String connection = line.path("conn").asInt() + "/";
        String tag = connection + line.path("matchtag");
        if (line.path("type").asText().equals("response")) {
          Exchange exchange = exchanges.get(requireNonNull(matchtags.get(tag)) - 1);
          exchange.theirs().add(Answers.of(line.path("errnum").asInt(), line.path("payload")));
          continue;
        }
        catchUp(wire, exchanges);
        if (line.path("topic").asText().equals("job-ingest.submit")) {
          awaitQuickJobs(); // Or the jobs of an array would race to their places in listings.
        }
        if (line.path("topic").asText().endsWith("-cancel")) {
          Integer stream = matchtags.get(connection + line.at("/payload/matchtag"));
          wire.send(
              Message.notice(line.path("topic").asText(), Json.object().put("matchtag", stream)));
        } else {
          exchanges.add(new Exchange(line, new ArrayList<>(), new ArrayList<>()));
          matchtags.put(tag, exchanges.size());
          wire.send(request(line, exchanges.size()));
        }
      }
      catchUp(wire, exchanges);
    }
    for (Exchange exchange : exchanges) {
      List<JsonNode> expected = expected(exchange);
      List<JsonNode> actual = Answers.comparable(exchange.request(), exchange.ours());
      // Only where the recorded client left before the end may there be answers that it never saw.
      assertThat(
              exchange.wasLeftOpen()
                  ? actual.subList(0, Math.min(actual.size(), expected.size()))
                  : actual)
          .as("%s: %s", name, exchange.request().path("topic"))
          .containsExactlyElementsOf(expected);
    }
  }

  /** Reads until each request has had as many answers as the recorded client had seen by now. */
  private void catchUp(Wire wire, List<Exchange> exchanges) throws IOException {
    for (Exchange waiting : exchanges) {
      while (!waiting.isOver() && isBehind(waiting)) {
        Message response = wire.read();
        exchanges.get(response.matchtag() - 1).ours().add(Answers.of(response));
      }
      if (waiting.request().path("topic").asText().equals("job-ingest.submit")
          && !waiting.theirs().isEmpty()
          && waiting.theirs().get(0).has("id")) {
        ourIds.put(
            waiting.theirs().get(0).path("id").asLong(), waiting.ours().get(0).path("id").asLong());
      }
    }
  }

  private boolean isBehind(Exchange exchange) {
    return !isStreaming(exchange.request())
        || Answers.comparable(exchange.request(), exchange.ours()).size()
            < expected(exchange).size();
  }

  private List<JsonNode> expected(Exchange exchange) {
    if (exchange.request().at("/payload/name").asText().equals("security.owner")) {
      exchange.theirs().forEach(answer -> ((ObjectNode) answer).put("value", Long.toString(ME)));
    }
    List<JsonNode> theirs = exchange.theirs().stream().map(this::translated).toList();
    return Answers.comparable(exchange.request(), Answers.withDepartures(theirs));
  }

  private Message request(JsonNode line, int matchtag) {
    JsonNode body = line.has("payload") ? translated(line.path("payload")) : null;
    if (body instanceof ObjectNode submission && submission.has("J")) {
      String jobspec =
          new String(JobspecEnvelope.open(submission.path("J").asText()).jobspec(), UTF_8);
      submission.put("J", JobspecEnvelope.wrap(withOurIds(jobspec).getBytes(UTF_8), ME));
    }
    Message request =
        Message.request(withOurIds(line.path("topic").asText()), body, matchtag, isStreaming(line));
    return line.has("userid")
        ? request.from(ME + line.path("userid").asLong(), line.path("rolemask").asInt())
        : request;
  }

  private static boolean isStreaming(JsonNode line) {
    return (line.path("flags").asInt() & 64) != 0;
  }

  /** With our jobs for Flux's, and whoever runs the test for its owner. */
  private JsonNode translated(JsonNode recorded) {
    return Json.parse(
        withOurIds(Json.text(recorded))
            .replaceAll("(\"userid\":\\[?)0\\b", "$1" + ME)
            .replace("node1\\n", HOSTNAME + "\\n")
            .replace("\"0-shell-", "\"" + ME + "-shell-"));
  }

  private String withOurIds(String text) {
    for (Map.Entry<Long, Long> id : ourIds.entrySet()) {
      text =
          text.replace(id.getKey().toString(), id.getValue().toString())
              .replace(new JobId(id.getKey()).f58Plain(), new JobId(id.getValue()).f58Plain());
    }
    return text;
  }

  /** Its submission was not recorded, but its jobspec was. */
  private void startTheUnrecordedSleeper() {
    JsonNode info = RecordedExchange.of("update-running").response("job-info.lookup");
    try (Client client = Client.connect(dir.socket())) {
      String signed = JobspecEnvelope.wrap(info.path("jobspec").asText().getBytes(UTF_8), ME);
      JsonNode id = client.call("job-ingest.submit", Json.object().put("J", signed)).path("id");
      ourIds.put(info.path("id").asLong(), id.asLong());
      JsonNode eventlog = Json.parse("{\"keys\":[\"eventlog\"],\"id\":" + id + "}");
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(10))
          .until(
              () ->
                  client
                      .call("job-info.lookup", eventlog)
                      .path("eventlog")
                      .asText()
                      .contains("\"start\""));
    }
  }

  /** A departure. Another job that ends unstarted takes its place in the counts that follow. */
  private void refuseWhatFluxFailedLater(RecordedExchange recording) throws IOException {
    try (Wire wire = new Wire(dir.socket())) {
      assertThat(wire.ask(request(recording.requests("job-ingest.submit").get(0), 1)).errnum())
          .isEqualTo(Errno.EINVAL);
      ObjectNode held =
          (ObjectNode)
              wire.ask(
                      request(
                          RecordedExchange.of("submit-urgency")
                              .requests("job-ingest.submit")
                              .get(0),
                          1))
                  .result();
      wire.ask(
              Message.request(
                  "job-manager.raise", held.put("type", "alloc").put("severity", 0), 1, false))
          .result();
    }
  }

  /** Between two recorded commands, each job that could end had done so. */
  private void awaitQuickJobs() {
    JsonNode running =
        Json.parse(
            """
        {"attrs": [], "constraint": {"or": [{"states": ["cleanup"]},
          {"and": [{"states": ["run"]}, {"not": [{"name": ["sleep"]}]}]}]}}
        """);
    try (Client client = Client.connect(dir.socket())) {
      await()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(10))
          .until(() -> client.call("job-list.list", running).path("jobs").isEmpty());
    }
  }

  private void cancelAll() {
    try (Client client = Client.connect(dir.socket())) {
      client.call(
          "job-manager.raiseall",
          Json.object()
              .put("userid", -1)
              .put("states", 62)
              .put("type", "cancel")
              .put("severity", 0));
      client.call("job-manager.drain", null);
    }
  }

  private static String hostname() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
