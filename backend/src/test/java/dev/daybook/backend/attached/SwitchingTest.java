package dev.daybook.backend.attached;

import static dev.daybook.backend.attached.ScriptedFlux.OWNER;
import static dev.daybook.backend.attached.ScriptedFlux.eventually;
import static dev.daybook.backend.attached.ScriptedFlux.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.Daemon;
import dev.daybook.backend.Daemons;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.protocol.Client;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Flux's own job manager has the instance before Daybook, and between two of its starts. */
class SwitchingTest extends AttachedFixture {
  private static final String PENDING = "submit validate depend priority";
  private static final String RAN = "alloc start finish release free clean";
  private static final Map<String, String> CONTEXTS =
      Map.of(
          "submit",
          "{'userid':" + OWNER + ",'urgency':16,'flags':0,'version':1}",
          "priority",
          "{'priority':16}",
          "finish",
          "{'status':0}",
          "release",
          RELEASE,
          "exception",
          "{'type':'cancel','severity':0,'note':'','userid':" + OWNER + "}");

  private double now = 1e9;

  @Test
  void theFirstStartTakesOverHistoryPendingJobsAndQueues() throws IOException {
    flux.configuration = json("{'queues':{'a':{},'b':{}}}");
    stockSubmits(FIRST, in("a", nodes(1)));
    stockLogs(FIRST, RAN);
    stockSubmits(SECOND, in("a", nodes(1)));
    stockSubmits(THIRD, in("b", nodes(1)));
    stockShutsDown(
        "{'name':'a','enable':true,'start':true},{'name':'b','enable':true,'start':false}");
    List<JsonNode> history = flux.eventlog(FIRST);

    flux.start(null);

    assertThat(flux.broker.awaitRequest("job-exec.start").json().path("id").asLong())
        .isEqualTo(SECOND.value());
    assertThat(flux.eventlog(FIRST)).isEqualTo(history);
    assertThat(results()).containsExactlyInAnyOrder("COMPLETED", "active", "active");
    assertThat(isStarted("b")).isFalse();
    assertThat(flux.count("job-exec.start")).isEqualTo(1);
  }

  @Test
  void aNewJournalTakesTheQueuesFromOurOwnCheckpointEvenWithNoJobs() throws IOException {
    flux.configuration = json("{'queues':{'a':{},'b':{}}}");
    flux.kvs.put(
        "checkpoint.job-manager",
        Json.text(
            json(
                "{'version':1,'daybook':true,'max_jobid':0,'queue':[{'name':'a','enable':false,'start':true,'disable_reason':'upgrade'}]}")));

    flux.start(null);

    assertThat(isStarted("a")).isTrue();
    assertThat(errorsOf(flux.ingest(FIRST, OWNER, in("a", nodes(1)))).toString())
        .contains("disabled: upgrade");
  }

  @Test
  void afterACleanShutdownJobsAreReadAgainOnlyIfTheKvsHasChanged() throws IOException {
    flux.start(null);
    ask("job-manager.queue-start", "{'start':false}").result();
    assertThat(errorsOf(flux.ingest(FIRST, OWNER, nodes(1)))).isEmpty();
    flux.eventsUntil(FIRST, "priority");
    shutFluxDown();

    flux.start(null);

    assertThat(flux.eventsUntil(FIRST, "flux-restart"))
        .startsWith("submit validate depend priority flux-restart");
    assertThat(flux.broker.received())
        .filteredOn(message -> message.topic().equals("kvs.lookup"))
        .noneMatch(
            lookup ->
                lookup.json().path("key").asText().endsWith(".eventlog")
                    && lookup.json().path("key").asText().startsWith("job."));

    // Flux's own job manager runs the job, and its host fails before it writes its checkpoint.
    shutFluxDown();
    now =
        flux.eventlog(FIRST).get(flux.eventlog(FIRST).size() - 1).path("timestamp").asDouble()
            + 0.001;
    stockLogs(FIRST, RAN);
    flux.start(null);

    assertThat(results()).containsExactly("COMPLETED");
  }

  private void shutFluxDown() throws IOException {
    ask("job-manager.detach", "{}").result();
    flux.daemon.awaitEnd();
    flux.restartFlux();
  }

  @Test
  void whatFluxRanCancelledOrPurgedMeanwhileDoesNotRunAgain() throws IOException {
    flux.start(null);
    ask("job-manager.queue-start", "{'start':false}").result();
    for (JobId id : List.of(FIRST, SECOND, THIRD)) {
      assertThat(errorsOf(flux.ingest(id, OWNER, nodes(1)))).isEmpty();
      now = flux.eventlog(id).get(0).path("timestamp").asDouble() + 0.001;
      flux.eventsUntil(id, "priority");
    }
    ask("job-manager.detach", "{}").result();
    flux.daemon.awaitEnd();
    assertThat(Json.parse(flux.kvs.get("checkpoint.job-manager")).at("/queue/0/start"))
        .isEqualTo(json("false"));
    flux.restartFlux();
    stockLogs(FIRST, RAN);
    stockLogs(SECOND, "exception clean");
    flux.kvs.keySet().removeIf(key -> key.startsWith(Kvs.directoryOf(THIRD)));
    stockShutsDown("{'enable':true,'start':true}");

    flux.start(null);

    assertThat(results()).containsExactlyInAnyOrder("COMPLETED", "CANCELED");
    run(new JobId(4L << 24), nodes(4));
    assertThat(flux.count("job-exec.start")).isEqualTo(1);
    assertThat(flux.eventsUntil(FIRST, "clean")).isEqualTo(PENDING + " " + RAN);
  }

  @Test
  void aDamagedJobIsLeftAndTheRestAreTakenOver() throws IOException {
    stockSubmits(FIRST, nodes(1));
    flux.kvs.put(Kvs.directoryOf(FIRST) + ".jobspec", "{");
    stockSubmits(SECOND, nodes(1));
    stockShutsDown("{'enable':true,'start':true}");

    flux.start(null);

    assertThat(flux.broker.awaitRequest("job-exec.start").json().path("id").asLong())
        .isEqualTo(SECOND.value());
    assertThat(results()).containsExactly("active");
  }

  @Test
  void aStandaloneStateWithARunningJobIsRefused() throws IOException {
    ObjectNode simulated = nodes(1);
    simulated.withObject("/attributes/system/exec/test").put("run_duration", "1h");
    try (Daemon unused = Daemons.start(flux.dir, null);
        Client client = Client.connect(flux.dir.socket())) {
      client.call(
          "job-ingest.submit",
          Json.object()
              .put("J", JobspecEnvelope.wrap(Json.bytes(simulated), OWNER))
              .put("urgency", 16)
              .put("flags", 0));
      eventually()
          .pollInSameThread()
          .until(
              () ->
                  client
                      .call("job-list.list", json("{'max_entries':0,'attrs':['t_run']}"))
                      .at("/jobs/0")
                      .has("t_run"));
    }

    assertThatThrownBy(() -> flux.start(null))
        .hasMessageContaining("1 running job(s) of a standalone backend");
  }

  private void stockSubmits(JobId id, ObjectNode jobspec) {
    flux.kvs.put(Kvs.directoryOf(id) + ".J", JobspecEnvelope.wrap(Json.bytes(jobspec), OWNER));
    flux.kvs.put(Kvs.directoryOf(id) + ".jobspec", jobspec.toString());
    stockLogs(id, PENDING);
  }

  private void stockLogs(JobId id, String names) {
    for (String name : names.split(" ", -1)) {
      ObjectNode entry = Json.object().put("timestamp", now).put("name", name);
      now += 0.001;
      if (CONTEXTS.containsKey(name)) {
        entry.set("context", json(CONTEXTS.get(name)));
      }
      flux.kvs.merge(Kvs.directoryOf(id) + ".eventlog", entry + "\n", String::concat);
      if (name.equals("alloc")) {
        flux.kvs.put(Kvs.directoryOf(id) + ".R", json(flux.resources).path("resources").toString());
      }
    }
  }

  private void stockShutsDown(String queues) {
    flux.kvs.put(
        "checkpoint.job-manager",
        json("{'version':1,'max_jobid':" + THIRD.value() + ",'queue':[" + queues + "]}")
            .toString());
  }

  private List<String> results() {
    return ask("daybook.job-list.list", "{'max_entries':0,'attrs':['result']}")
        .result()
        .path("jobs")
        .valueStream()
        .map(
            job ->
                switch (job.path("result").asInt()) {
                  case 0 -> "active";
                  case 1 -> "COMPLETED";
                  case 4 -> "CANCELED";
                  default -> job.toString();
                })
        .toList();
  }
}
