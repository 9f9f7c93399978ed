package dev.daybook.backend.attach;

import static dev.daybook.backend.attach.ScriptedFlux.OWNER;
import static dev.daybook.backend.attach.ScriptedFlux.eventually;
import static dev.daybook.backend.attach.ScriptedFlux.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemons;
import dev.daybook.backend.broker.ScriptedBroker;
import dev.daybook.backend.kvs.Kvs;
import dev.daybook.backend.protocol.Client;
import dev.daybook.backend.protocol.Envelope;
import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AttachedTest {
  private static final JobId FIRST = new JobId(1L << 24);
  private static final JobId SECOND = new JobId(2L << 24);
  private static final JobId THIRD = new JobId(3L << 24);
  private static final String STARTED = "submit validate depend priority alloc start";
  private static final String RELEASE = "{'ranks':'all','final':true}";

  private ScriptedFlux flux;

  @BeforeEach
  void listen(@TempDir Path root) throws IOException {
    flux = new ScriptedFlux(root);
  }

  @AfterEach
  void stop() throws IOException {
    flux.close();
  }

  @Test
  void whatHappensWhileTheDaemonIsDownIsHeardOnceAndNothingStartsTwice() throws IOException {
    flux.start(null);
    Message feed =
        flux.broker.owner("job-list").stream("job-manager.events-journal", json("{'full':true}"));
    Message start = run(FIRST, nodes(4));
    flux.stop();
    flux.respond(start, "exception", "{'severity':2,'type':'node-failure','note':'lost 3'}");
    flux.respond(start, "exception", "{'severity':2,'type':'node-failure','note':'lost 3'}");
    flux.respond(start, "finish", "{'status':768}");
    flux.respond(start, "release", RELEASE);
    Message again = flux.announce(FIRST, OWNER, nodes(4));

    flux.start(null);

    assertThat(errorsOf(again)).isEmpty();
    assertThat(flux.eventsUntil(FIRST, "clean"))
        .isEqualTo(STARTED + " exception finish release free clean");
    assertThat(context(FIRST, "finish")).isEqualTo(json("{'status':768}"));
    assertThat(flux.count("job-exec.start")).isEqualTo(1);
    List<String> fed = new ArrayList<>();
    while (!fed.contains("clean")) {
      flux.broker
          .awaitResponse(feed)
          .result()
          .path("events")
          .forEach(event -> fed.add(event.path("name").asText()));
    }
    fed.removeIf("annotations"::equals);
    assertThat(String.join(" ", fed)).isEqualTo(flux.eventsUntil(FIRST, "clean"));
  }

  @Test
  void aStartThatCannotReadTheKvsSaysSo() {
    flux.broker.on("kvs.lookup", asked -> flux.broker.send(asked.error(Errno.EIO, "bad blob")));

    assertThatThrownBy(() -> flux.start(null))
        .isInstanceOf(IOException.class)
        .hasMessage("cannot read Flux's KVS: bad blob");
  }

  @Test
  void withoutTheRelayJobsAreFollowedByTheirExecEventlogs() throws IOException {
    flux.start(null);
    ObjectNode limited = nodes(1);
    limited.withObject("/attributes/system").put("duration", 3600);
    run(FIRST, limited);
    run(SECOND, nodes(1));
    assertThat(errorsOf(flux.ingest(THIRD, OWNER, nodes(1)))).isEmpty();
    flux.broker.awaitRequest("job-exec.start");
    flux.loseRelay();
    // The first timed out, the second runs on, and job-exec never got the third.
    complete(FIRST, 9e9, 142 << 8);
    assertThatThrownBy(() -> Daemons.start(flux.dir, null)).hasMessageContaining("add --attach");
    flux.executing.add(SECOND);
    flux.modules = "{'mods':[{'name':'job-list'}]}";

    flux.start(null);

    assertThat(flux.eventsUntil(FIRST, "clean"))
        .isEqualTo(STARTED + " exception finish release free clean");
    assertThat(context(FIRST, "exception").path("type").asText()).isEqualTo("timeout");
    assertThat(flux.broker.awaitRequest("job-exec.start").json().get("id").asLong())
        .isEqualTo(THIRD.value());
    Message watch = flux.broker.awaitRequest("kvs-watch.lookup");
    assertThat(flux.eventsUntil(SECOND, "start")).isEqualTo(STARTED);
    complete(SECOND, 1, 3 << 8);
    flux.executing.clear();
    flux.broker.send(watch.error(95, null));
    assertThat(flux.eventsUntil(SECOND, "clean")).isEqualTo(STARTED + " finish release free clean");
    assertThat(context(SECOND, "finish")).isEqualTo(json("{'status':768}"));
    assertThat(flux.count("job-exec.start")).isEqualTo(4);
    assertThat(flux.count("module.load")).as("job-list's stream was lost too").isEqualTo(1);
  }

  @Test
  void aKvsThatWentBackToACheckpointIsBroughtUpToTheJournal() throws IOException {
    flux.start(null);
    Message start = run(FIRST, nodes(4));
    Map<String, String> checkpoint = Map.copyOf(flux.kvs);
    flux.respond(start, "finish", "{'status':0}");
    flux.respond(start, "release", RELEASE);
    run(SECOND, nodes(4));
    String signed =
        Envelope.wrap(Json.bytes(nodes(4)), 5)
            .replaceFirst("[^.]*", header("munge"))
            .replace(".none", ".c2ln");
    flux.kvs.put(Kvs.directoryOf(THIRD) + ".J", signed);
    assertThat(errorsOf(flux.announce(THIRD, 5, nodes(4)))).isEmpty();
    flux.loseRelay();
    flux.kvs.clear();
    flux.kvs.putAll(checkpoint);

    flux.start(null);

    assertThat(flux.eventsUntil(FIRST, "clean")).isEqualTo(STARTED + " finish release free clean");
    assertThat(flux.eventsUntil(SECOND, "clean"))
        .isEqualTo(STARTED + " exception release free clean");
    assertThat(flux.broker.awaitRequest("job-exec.start").json().path("userid").asInt())
        .isEqualTo(5);
    assertThat(flux.kvs).containsEntry(Kvs.directoryOf(THIRD) + ".J", signed);
    assertThat(flux.kvs.get(Kvs.directoryOf(THIRD) + ".jobspec")).doesNotContain("hunter2", "c2ln");
  }

  @Test
  void aRequeuedJobHasASpareIdAndItsOwnJ() throws IOException {
    flux.start("[queues.low]\npreempt-mode = 'requeue'\n[queues.high]\ntier = 1");
    Message victim = run(FIRST, in("low", nodes(4)));
    assertThat(errorsOf(flux.ingest(SECOND, OWNER, in("high", nodes(4))))).isEmpty();

    assertThat(flux.broker.awaitRequest("event.publish").json().path("topic").asText())
        .isEqualTo("job-exception");
    flux.respond(victim, "release", RELEASE);
    flux.eventsUntil(FIRST, "clean");

    JobId next = new JobId(context(FIRST, "requeue").path("to").asLong());
    assertThat(next.value() >> 10 & 0x3FFF).as("its generator").isGreaterThanOrEqualTo(16_368);
    assertThat(flux.eventsUntil(next, "priority")).startsWith("submit requeue");
    assertThat(Json.parse(Envelope.open(flux.kvs.get(Kvs.directoryOf(next) + ".J")).jobspec()))
        .isEqualTo(in("low", nodes(4)));
    assertThat(
            flux.broker
                .owner("job-ingest")
                .call("job-manager.getinfo", null)
                .result()
                .path("max_jobid")
                .asLong())
        .isEqualTo(next.value());
  }

  @Test
  void nothingIsAcknowledgedOrStartedUntilTheKvsHasItAndAPurgeRemovesIt() throws IOException {
    flux.start(null);
    flux.kvsIsFull = true;
    Message submit = flux.ingest(FIRST, OWNER, nodes(1));
    try (Client client = Client.connect(flux.dir.socket())) {
      eventually()
          .pollInSameThread()
          .until(
              () ->
                  client.call("daybook.status", null).path("problems").toString().contains("KVS"));
      assertThat(client.call("daybook.status", null).at("/problems/0").asText())
          .isEqualTo("Flux's KVS cannot be written, so no job starts: No space left on device");
      assertThat(flux.broker.received())
          .noneMatch(message -> message.topic().matches("job-exec.start|job-manager.submit"));
      client.call(
          "job-manager.raise",
          Json.object().put("id", FIRST.value()).put("type", "cancel").put("severity", 0));

      flux.kvsIsFull = false;

      assertThat(errorsOf(submit)).isEmpty();
      assertThat(flux.eventsUntil(FIRST, "clean"))
          .isEqualTo("submit validate depend priority alloc exception release free clean");
      assertThat(flux.count("job-exec.start")).isZero();
      client.call("job-manager.purge", Json.object().put("num_limit", 0).put("force", true));
    }
    assertThat(flux.broker.awaitRequest("event.publish").json().path("topic").asText())
        .isEqualTo("job-purge-inactive");
    eventually().until(() -> flux.kvs.keySet().stream().noneMatch(key -> key.startsWith("job.")));
  }

  @Test
  void aJobIsRefusedByItselfAndOnlyJobIngestMaySubmit() throws IOException {
    flux.kvs.put("checkpoint.job-manager", "{\"max_jobid\":77}");
    flux.start(null);

    assertThat(errorsOf(flux.ingest(FIRST, OWNER, nodes(5))).toString())
        .contains("" + FIRST.value(), "unsatisfiable");
    assertThat(errorsOf(flux.announce(SECOND, OWNER, nodes(1))).toString()).contains("no J");
    for (String topic : List.of("submit", "getinfo", "exec-hello", "detach")) {
      assertThat(flux.broker.guest("guest", 5).call("job-manager." + topic, null).errnum())
          .isEqualTo(Errno.EPERM);
    }
    assertThat(flux.broker.owner("job-ingest").call("job-manager.getinfo", null).result())
        .isEqualTo(json("{'max_jobid':77}"));
  }

  @Test
  void theStopOfAShutdownEndsWithItButAnAdministratorsDoesNot() throws IOException {
    flux.configuration = json("{'queues':{'a':{},'b':{}}}");
    flux.start(null);
    ScriptedBroker.Sender admin = flux.broker.owner("admin");
    admin.call("job-manager.queue-start", json("{'start':false,'name':'a'}")).result();
    admin
        .call("job-manager.queue-start", json("{'start':false,'all':true,'nocheckpoint':true}"))
        .result();
    assertThat(
            admin
                .call("job-manager.queue-status", json("{'name':'b'}"))
                .result()
                .path("start")
                .asBoolean())
        .isFalse();
    admin.call("job-manager.detach", null).result();
    flux.daemon.awaitEnd();

    flux.start(null);

    assertThat(
            admin
                .call("job-manager.queue-status", json("{'name':'a'}"))
                .result()
                .path("start")
                .asBoolean())
        .isFalse();
    assertThat(
            admin
                .call("job-manager.queue-status", json("{'name':'b'}"))
                .result()
                .path("start")
                .asBoolean())
        .isTrue();
  }

  @Test
  void anInstanceThatItCannotManageIsRefused() {
    flux.configuration = json("{'job-manager':{'prolog':{'command':['x']}}}");
    assertThatThrownBy(() -> flux.start(""))
        .hasMessageContaining("job-manager.prolog")
        .hasMessageContaining("never run");
    flux.attributes.put("version", "0.87.1");
    assertThatThrownBy(() -> flux.start(""))
        .hasMessage("this is flux-core 0.87.1; attached mode needs 0.88 or later");
    flux.attributes.put("security.owner", "4242");
    assertThatThrownBy(() -> flux.start("")).hasMessageContaining("user 4242");
    flux.attributes.put("rank", "2");
    assertThatThrownBy(() -> flux.start("")).hasMessageContaining("rank 2");
  }

  @Test
  void aMemoThatFluxCouldNotReadIsMended() throws IOException {
    flux.start(null);
    run(FIRST, nodes(1));

    JsonNode memo =
        json(
            "{'id':"
                + FIRST.value()
                + ",'memo':{'a\\u0000':['b\\u0000\\ud83d\\ude00',18446744073709551616]}}");
    flux.broker.owner("user").call("job-manager.memo", memo).result();

    flux.eventsUntil(FIRST, "memo");
    assertThat(context(FIRST, "memo"))
        .isEqualTo(json("{'a\uFFFD':['b\uFFFD\uD83D\uDE00','18446744073709551616']}"));
  }

  private Message run(JobId id, ObjectNode jobspec) {
    assertThat(errorsOf(flux.ingest(id, OWNER, jobspec))).isEmpty();
    Message start = flux.broker.awaitRequest("job-exec.start");
    flux.respond(start, "start", "{}");
    flux.eventsUntil(id, "start");
    return start;
  }

  private void complete(JobId id, double time, int status) {
    flux.kvs.put(
        Kvs.directoryOf(id) + ".guest.exec.eventlog",
        "what a job wrote\n"
            + json(
                "{'timestamp':" + time + ",'name':'complete','context':{'status':" + status + "}}")
            + "\n");
  }

  private JsonNode errorsOf(Message submit) {
    return flux.broker.awaitResponse(submit).result().required("errors");
  }

  private JsonNode context(JobId id, String name) {
    return flux.eventlog(id).stream()
        .filter(entry -> entry.path("name").asText().equals(name))
        .findFirst()
        .orElseThrow()
        .path("context");
  }

  private static String header(String mechanism) {
    String words =
        String.join("\0", "version", "i1", "userid", "i5", "mechanism", "s" + mechanism, "");
    return Base64.getEncoder().encodeToString(words.getBytes(StandardCharsets.UTF_8));
  }

  private static ObjectNode in(String queue, ObjectNode jobspec) {
    jobspec.withObject("/attributes/system").put("queue", queue);
    return jobspec;
  }

  private static ObjectNode nodes(int count) {
    return (ObjectNode)
        json(
            """
            {'version':1,'tasks':[{'command':['app'],'slot':'task','count':{'per_slot':1}}],
             'resources':[{'type':'node','count':%d,'exclusive':true,'with':[
               {'type':'slot','count':1,'label':'task','with':[{'type':'core','count':1}]}]}],
             'attributes':{'system':{'duration':0,'environment':{'PASSWORD':'hunter2'}}}}"""
                .formatted(count));
  }
}
