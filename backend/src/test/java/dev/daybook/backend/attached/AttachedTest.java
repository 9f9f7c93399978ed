package dev.daybook.backend.attached;

import static dev.daybook.backend.attached.ScriptedFlux.OWNER;
import static dev.daybook.backend.attached.ScriptedFlux.eventually;
import static dev.daybook.backend.attached.ScriptedFlux.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemons;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AttachedTest extends AttachedFixture {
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
        JobspecEnvelope.wrap(Json.bytes(nodes(4)), 5)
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
    assertThat(
            Json.parse(JobspecEnvelope.open(flux.kvs.get(Kvs.directoryOf(next) + ".J")).jobspec()))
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

    assertThat(errorsOf(flux.ingest(FIRST, OWNER, in("absent", nodes(1)))).toString())
        .contains("" + FIRST.value(), "absent");
    assertThat(errorsOf(flux.announce(SECOND, OWNER, nodes(1))).toString()).contains("no J");
    for (String topic : List.of("submit", "exec-hello", "detach")) {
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
    assertThat(ask("job-manager.queue-start", "{'start':true}").errnum())
        .as("without all")
        .isEqualTo(Errno.EINVAL);
    ask("job-manager.queue-start", "{'start':true,'all':true}").result();
    ask("job-manager.queue-start", "{'start':false,'name':'a'}").result();
    ask("job-manager.queue-start", "{'start':false,'all':true,'nocheckpoint':true}").result();
    flux.start(null);
    assertThat(isStarted("b")).as("only the daemon has restarted").isFalse();
    ask("job-manager.detach", "{}").result();
    flux.daemon.awaitEnd();

    flux.restartFlux();
    flux.start(null);

    assertThat(isStarted("a")).isFalse();
    assertThat(isStarted("b")).isTrue();
  }

  @Test
  void anInstanceThatItCannotManageIsRefused() {
    flux.configuration = json("{'job-manager':{'plugins':[{'load':'site.so'}]}}");
    assertThatThrownBy(() -> flux.start(""))
        .hasMessageContainingAll("job-manager.plugins", "site.so");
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

  @Test
  void aReloadedJobExecIsAskedToReattachAndAPartialReleaseIsLogged() throws IOException {
    flux.start(null);
    run(FIRST, nodes(4));
    flux.kvs.put(
        Kvs.directoryOf(FIRST) + ".guest.exec.eventlog",
        json("{'timestamp':1,'name':'shell.init'}") + "\n");

    ask("job-manager.exec-hello", "{'service':'job-exec'}").result();

    Message again = flux.broker.awaitRequest("job-exec.start");
    assertThat(again.json().path("reattach").asBoolean()).isTrue();
    flux.respond(again, "reattached", "{}");
    flux.respond(again, "finish", "{'status':0}");
    flux.respond(again, "release", "{'ranks':'1-2','final':false}");
    flux.respond(again, "release", RELEASE);
    assertThat(flux.eventsUntil(FIRST, "clean"))
        .isEqualTo(STARTED + " finish release release free clean");
    assertThat(context(FIRST, "release")).isEqualTo(json("{'ranks':'1-2','final':false}"));
  }

  @Test
  void aJobWithTheDebugFlagHasItsReattachmentInItsEventlog() throws IOException {
    flux.submitFlags = JobEvent.Submit.DEBUG;
    flux.start(null);
    run(FIRST, nodes(1));
    flux.kvs.put(Kvs.directoryOf(FIRST) + ".guest.exec.eventlog", "{\"name\":\"init\"}\n");
    ask("job-manager.exec-hello", "{'service':'job-exec'}").result();

    flux.respond(flux.broker.awaitRequest("job-exec.start"), "reattached", "{}");

    assertThat(flux.eventsUntil(FIRST, "debug.exec-reattach-finish"))
        .endsWith("start debug.start-lost debug.exec-reattach-start debug.exec-reattach-finish");
  }

  @Test
  void aJobCanBeCancelledWhileThereIsNoJobExec() throws IOException {
    flux.start(null);
    for (String topic : List.of("job-exec.start", "job-exec.stats-get")) {
      flux.broker.on(topic, request -> flux.broker.send(request.error(Errno.ENOSYS, null)));
    }
    assertThat(errorsOf(flux.ingest(FIRST, OWNER, nodes(1)))).isEmpty();
    flux.broker.awaitRequest("job-exec.stats-get");

    ask("job-manager.raise", "{'type':'cancel','severity':0,'id':" + FIRST.value() + "}").result();

    assertThat(flux.eventsUntil(FIRST, "clean")).doesNotContain("start");
  }

  @Test
  void theNextRelayAnswersThoseWhoWaitedWhenOneWasKilled() throws IOException {
    flux.start(null);
    run(FIRST, nodes(1));
    flux.stop();
    Message waiting =
        flux.broker.owner("user").request("job-manager.urgency", json("{'id':1,'urgency':3}"));
    eventually()
        .until(
            () ->
                Files.readString(Path.of(flux.dir.relay() + ".kept"), StandardCharsets.ISO_8859_1)
                    .contains("job-manager.urgency"));
    flux.killRelay();

    flux.start(null);

    assertThat(flux.broker.awaitResponse(waiting).errnum()).isNotZero();
    assertThat(flux.broker.connections()).isEqualTo(2);
  }

  @Test
  void aJobsAttributesAndEventsAreServedAndItsRHasTheInstancesScheduling() throws IOException {
    flux.resources = flux.resources.replace("'version':1,", "'version':1,'scheduling':{'site':7},");
    flux.start(null);
    ObjectNode odd = nodes(1);
    odd.withObject("/attributes/system").put("bank", 7).put("array", "x");
    run(FIRST, odd);
    String id = "'id':" + FIRST.value();

    ask("job-manager.post-event.post", "{" + id + ",'name':'ticket','context':{'n':7}}").result();

    assertThat(flux.eventsUntil(FIRST, "ticket")).isEqualTo(STARTED + " ticket");
    assertThat(ask("job-manager.list", "{'max_entries':0}").result().at("/jobs/0/id").asLong())
        .isEqualTo(FIRST.value());
    assertThat(
            ask("job-manager.getattr", "{" + id + ",'attrs':['jobspec']}")
                .result()
                .at("/jobspec/attributes/system/bank")
                .asInt())
        .isEqualTo(7);
    assertThat(
            Json.parse(flux.kvs.get(Kvs.directoryOf(FIRST) + ".R")).at("/scheduling/site").asInt())
        .isEqualTo(7);
  }

  private void complete(JobId id, double time, int status) {
    flux.kvs.put(
        Kvs.directoryOf(id) + ".guest.exec.eventlog",
        "what a job wrote\n"
            + json(
                "{'timestamp':" + time + ",'name':'complete','context':{'status':" + status + "}}")
            + "\n"
            + json("{'timestamp':" + time + ",'name':'done'}")
            + "\n");
  }

  private static String header(String mechanism) {
    String words =
        String.join("\0", "version", "i1", "userid", "i5", "mechanism", "s" + mechanism, "");
    return Base64.getEncoder().encodeToString(words.getBytes(StandardCharsets.UTF_8));
  }
}
