package dev.daybook.backend.rpc.service;

import static dev.daybook.backend.rpc.service.RecordedExchange.comparable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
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
import dev.daybook.protocol.RefusedException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sends what stock clients sent to Flux, and expects the answers that Flux gave. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RecordedClientsTest {
  private static final String JOB_JOURNAL = "job-manager.events-journal";
  private static final String SECRET = "not-for-consumers";
  private static final long ME = ThisUser.ID;

  private static StateDirectory dir;
  private static Daemon daemon;

  private final Client client = Client.connect(dir.socket());

  @BeforeAll
  static void start(@TempDir Path root) throws IOException {
    dir = new StateDirectory(root.resolve("state"));
    String config =
        "[resource]\nnoverify = true\n[[resource.config]]\nhosts = 'node[0-3]'\ncores = '0-1'\n";
    daemon = Daemons.start(dir, Files.writeString(root.resolve("cluster.toml"), config));
  }

  @AfterAll
  static void stop() {
    daemon.close();
  }

  @AfterEach
  void leaveNoJobActive() {
    call("job-manager.raiseall", "{'userid':-1,'states':62,'type':'cancel','severity':0}");
    call("job-manager.drain", "{}");
    client.close();
  }

  @ParameterizedTest
  @CsvSource({
    "ping-rank, attr.get",
    "ping-rank, broker.ping",
    "ping-job-manager, job-manager.ping",
    "uptime, state-machine.get",
    "uptime, groups.get",
    "queue-status-named, job-manager.alloc-query"
  })
  void answersAsFluxDid(String command, String topic) {
    RecordedExchange recording = RecordedExchange.of(command);
    assertSame(client.call(topic, recording.request(topic)), recording.response(topic));
  }

  @ParameterizedTest
  @CsvSource({"ping-unknown-service, nosuch.ping", "err-unknown-id-memo, job-manager.memo"})
  void refusesAsFluxDid(String command, String topic) {
    RecordedExchange recording = RecordedExchange.of(command);
    int errnum = recording.responses(topic).get(0).path("errnum").asInt();
    assertRefused(topic, recording.request(topic), errnum);
  }

  @Test
  void hasTheAttributesThatUptimeAsksFor() {
    List<String> values =
        RecordedExchange.of("uptime").requests("attr.get").stream()
            .map(request -> client.call("attr.get", RecordedExchange.payload(request)))
            .map(answer -> answer.path("value").textValue())
            .toList();
    assertThat(values).hasSize(4).startsWith(Long.toString(ME), "4", "0");
    assertThat(values.get(3)).matches("\\d{10}\\.\\d+");
    assertRefused("attr.get", json("{'name':'nosuch'}"), Errno.ENOENT);
  }

  @Test
  void streamsTheCountsOfJobsAsTheyChange() {
    List<Message> stream = subscribe("job-list.job-stats", Json.object());
    readUntil(() -> !stream.isEmpty());
    int before = stream.get(0).json().at("/job_states/total").asInt();

    submit("submit-urgency");

    readUntil(() -> stream.size() > 1);
    assertThat(stream.get(1).json().at("/job_states/total").asInt()).isEqualTo(before + 1);
  }

  @Test
  void refusesASubscriptionToEventsThatNeverCome() {
    assertRefused("event.subscribe", json("{'topic':'job-exception'}"), Errno.ENOSYS);
  }

  @Test
  void countsTheJobJournalsListenersAndEvents() {
    long before = call("job-manager.stats-get", "{}").at("/journal/events").asLong();
    List<Message> stream = subscribe(JOB_JOURNAL, Json.object());
    readUntil(() -> !stream.isEmpty());
    submit("submit-urgency");
    readUntil(() -> bodies(stream).anyMatch(body -> eventName(body).equals("priority")));

    assertThat(call("job-manager.stats-get", "{}").path("journal"))
        .isEqualTo(json("{'listeners':1,'events':" + (before + 4) + "}"));
  }

  @Test
  void anUpdateLeavesJAsItWasSubmitted() {
    JsonNode id = submit("submit-urgency");
    JsonNode lookup = json("{'keys':['J']}").set("id", id);
    JsonNode before = client.call("job-info.lookup", lookup);

    client.call(
        "job-manager.update", json("{'updates':{'attributes.system.duration':77}}").set("id", id));

    assertThat(client.call("job-info.lookup", lookup)).isEqualTo(before);
  }

  @Test
  void aMemoBecomesAnAnnotationOfTheLastJob() {
    JsonNode id = submit("submit-urgency");
    client.call(
        "job-manager.memo",
        RecordedExchange.of("job-memo").request("job-manager.memo").set("id", id));

    String history = "job-manager.history.get";
    assertThat(client.call(history, RecordedExchange.of("job-last").request(history)).path("jobs"))
        .containsExactly(id);
    JsonNode job = client.call("job-list.list-id", json("{'attrs':['annotations']}").set("id", id));
    assertThat(job.at("/job/annotations/user")).isEqualTo(json("{'color':'blue'}"));
  }

  @Test
  void aWaitableJobIsWaitedForOnce() {
    RecordedExchange recording = RecordedExchange.of("job-wait");
    JsonNode request = recording.request("job-manager.wait").set("id", submit("submit-waitable"));

    assertSame(client.call("job-manager.wait", request), recording.response("job-manager.wait"));
    assertRefused("job-manager.wait", request, Errno.ECHILD);
    assertRefused("job-manager.wait", json("{'id':-1}"), Errno.ECHILD);
    assertRefused(
        "job-manager.wait", Json.object().set("id", submit("submit-urgency")), Errno.ECHILD);
  }

  @Test
  void aWaiterWhoLeavesGivesUpItsPlace() {
    ObjectNode held = submission("submit-waitable").put("urgency", 0);
    JsonNode job = client.call("job-ingest.submit", held);
    try (Client leaver = Client.connect(dir.socket())) {
      leaver.subscribe("job-manager.wait", job, answer -> {});
      leaver.call("job-manager.stats-get", null);
      assertRefused("job-manager.wait", job, Errno.ECHILD);
    }
    // A round trip, so that the daemon has seen the connection close.
    call("job-manager.stats-get", "{}");
    call("job-manager.raiseall", "{'userid':-1,'states':62,'type':'cancel','severity':0}");

    assertThat(client.call("job-manager.wait", job).path("errstr").asText())
        .startsWith("Fatal exception type=cancel");
  }

  @Test
  void aListingWaitsForTheStateThatItNames() {
    JsonNode held = submit("submit-urgency");
    List<Message> answers = new ArrayList<>();
    JsonNode request = json("{'attrs':['state'],'state':64}").set("id", held);
    client.subscribe("job-list.list-id", request, answers::add);
    assertThat(call("job-manager.idle", "{}")).isEqualTo(json("{'pending':1}"));
    assertThat(answers).isEmpty();

    client.call("job-manager.urgency", json("{'urgency':16}").set("id", held));
    readUntil(() -> !answers.isEmpty());
    assertThat(answers.get(0).result().at("/job/state").asInt()).isEqualTo(64);
  }

  @Test
  void aJobReadsTheInputThatAttachSends() {
    JsonNode id = submit("run-stdin");
    ObjectNode output = json("{'path':'guest.output','flags':0}").set("id", id);
    List<Message> stream = subscribe("job-info.eventlog-watch", output);
    readUntil(() -> !stream.isEmpty());
    String recorded = "0-shell-f9vFnRew.stdin";
    List<JsonNode> requests = RecordedExchange.of("run-stdin").requests(recorded);
    assertRefused(recorded, RecordedExchange.payload(requests.get(0)), Errno.ENOSYS);

    String topic = ME + "-shell-" + new JobId(id.asLong()).f58Plain() + ".stdin";
    requests.forEach(request -> client.call(topic, RecordedExchange.payload(request)));
    client.awaitAtMost(0);

    assertThat(stream.get(1).result().path("event").asText()).contains("\"data\":\"abc\\n\"");
  }

  @Test
  void theJobJournalHasABacklogThenEachEventAndNoEnvironment() {
    RecordedExchange recording = RecordedExchange.of("py-journal-consumer");
    List<Message> stream = subscribe(JOB_JOURNAL, recording.request(JOB_JOURNAL));
    readUntil(() -> bodies(stream).anyMatch(RecordedClientsTest::endsBacklog));
    stream.clear();
    JsonNode id = submit("py-journal-consumer");
    readUntil(() -> bodies(stream).anyMatch(body -> eventName(body).equals("clean")));

    assertThat(bodies(stream).map(RecordedExchange::comparable))
        .containsExactlyElementsOf(
            live(recording, JOB_JOURNAL).map(RecordedExchange::comparable).toList());

    List<JsonNode> events =
        bodies(stream)
            .filter(body -> !eventName(body).equals("annotations"))
            .map(body -> body.at("/events/0"))
            .toList();
    cancel(JOB_JOURNAL, recording, stream);

    List<Message> later = subscribe(JOB_JOURNAL, recording.request(JOB_JOURNAL));
    readUntil(() -> bodies(later).anyMatch(RecordedClientsTest::endsBacklog));
    JsonNode old = bodies(later).filter(body -> body.path("id").equals(id)).findAny().orElseThrow();
    assertThat(old.path("events")).containsExactlyElementsOf(events);
    assertThat(old.fieldNames()).toIterable().containsOnly("id", "events", "jobspec", "R");
    assertThat(Json.text(old)).doesNotContain(SECRET);
  }

  @Test
  void aConsumerWhoJoinsAmidSubmissionsHearsOfEachJobOnce() {
    JsonNode request = submission("submit-urgency");
    List<JsonNode> ids = new ArrayList<>();
    List<Message> stream = new ArrayList<>();
    try (Client submitter = Client.connect(dir.socket())) {
      submitter.pipeline(
          "job-ingest.submit",
          Stream.generate(() -> request).limit(400).toList(),
          32,
          each -> each,
          (each, answer) -> {
            ids.add(answer.result().path("id"));
            if (ids.size() == 200) {
              client.subscribe(JOB_JOURNAL, json("{'allow':{'submit':1}}"), stream::add);
            }
          });
    }
    readUntil(() -> stream.size() > ids.size());
    assertThat(bodies(stream).filter(body -> !endsBacklog(body)).map(body -> body.path("id")))
        .containsExactlyElementsOf(ids);
  }

  @Test
  void aConsumerBeyondTheLimitIsRefusedUntilAnotherLeaves() {
    List<List<Message>> streams =
        Stream.generate(() -> subscribe("resource.journal", Json.object())).limit(65).toList();
    readUntil(() -> streams.stream().noneMatch(List::isEmpty));
    assertThat(streams.get(0).get(0).errnum()).isZero();
    assertThat(streams.get(64)).extracting(Message::errnum).containsExactly(Errno.EAGAIN);

    call("resource.journal-cancel", "{'matchtag':1}");
    List<Message> next = subscribe("resource.journal", Json.object());
    readUntil(() -> !next.isEmpty());
    assertThat(next.get(0).errnum()).isZero();
  }

  @Test
  void theResourceJournalHasTheNodesAsTheyAreThenEachChange() {
    String topic = "resource.journal";
    RecordedExchange recording = RecordedExchange.of("py-resource-journal-consumer");
    List<Message> stream = subscribe(topic, recording.request(topic));
    readUntil(() -> bodies(stream).anyMatch(RecordedClientsTest::endsBacklog));
    for (int index = 0; index < 2; index++) {
      assertSame(
          stream.get(index).result(),
          RecordedExchange.payload(recording.responses(topic).get(index)));
    }
    assertThat(stream.get(2).result().at("/events/0/context/idset").asText()).isEqualTo("0-3");
    stream.clear();

    client.call("resource.drain", recording.request("resource.drain"));
    client.call("resource.undrain", recording.request("resource.undrain"));
    readUntil(() -> stream.size() == 2);
    assertThat(bodies(stream).map(RecordedExchange::comparable))
        .containsExactlyElementsOf(
            live(recording, topic).map(RecordedExchange::comparable).toList());
    cancel(topic, recording, stream);
  }

  private JsonNode submit(String command) {
    return client.call("job-ingest.submit", submission(command)).path("id");
  }

  /** The recorded request, signed by whoever runs the test, and with an environment. */
  private static ObjectNode submission(String command) {
    ObjectNode request = RecordedExchange.of(command).request("job-ingest.submit");
    JsonNode jobspec = Json.parse(JobspecEnvelope.open(request.path("J").asText()).jobspec());
    jobspec
        .withObject("/attributes/system/environment")
        .put("PATH", "/usr/bin:/bin")
        .put("TOKEN", SECRET);
    return request.put("J", JobspecEnvelope.wrap(Json.bytes(jobspec), ME));
  }

  private List<Message> subscribe(String topic, JsonNode request) {
    List<Message> stream = new ArrayList<>();
    client.subscribe(topic, request, stream::add);
    return stream;
  }

  /** The stream was the client's first request, as it was in the recording. */
  private void cancel(String topic, RecordedExchange recording, List<Message> stream) {
    client.call(topic + "-cancel", recording.request(topic + "-cancel"));
    assertThat(stream).last().extracting(Message::errnum).isEqualTo(Errno.ENODATA);
  }

  /** The client hands over a stream's responses only while it waits for some answer. */
  private void readUntil(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .until(() -> !client.call("broker.ping", null).isEmpty() && condition.call());
  }

  private static Stream<JsonNode> live(RecordedExchange recording, String topic) {
    return recording.responses(topic).stream()
        .filter(response -> response.path("errnum").asInt() == 0)
        .<JsonNode>map(RecordedExchange::payload)
        .dropWhile(body -> !endsBacklog(body))
        .skip(1);
  }

  private static Stream<JsonNode> bodies(List<Message> stream) {
    return stream.stream().map(Message::result);
  }

  private static boolean endsBacklog(JsonNode body) {
    return body.path("events").isEmpty();
  }

  private static String eventName(JsonNode body) {
    return body.at("/events/0/name").asText();
  }

  private JsonNode call(String topic, String request) {
    return client.call(topic, json(request));
  }

  private static ObjectNode json(String text) {
    return (ObjectNode) Json.parse(text.replace('\'', '"'));
  }

  private static void assertSame(JsonNode ours, JsonNode recorded) {
    assertThat(comparable(ours)).isEqualTo(comparable(recorded));
  }

  private void assertRefused(String topic, JsonNode request, int errnum) {
    assertThatExceptionOfType(RefusedException.class)
        .isThrownBy(() -> client.call(topic, request))
        .extracting(RefusedException::errnum)
        .isEqualTo(errnum);
  }
}
