package dev.daybook.backend.attached.resources;

import static dev.daybook.scheduler.fake.Spec.cores;
import static dev.daybook.scheduler.fake.Spec.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.BrokerLink;
import dev.daybook.backend.attached.broker.ScriptedBroker;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.why.Explanation;
import dev.daybook.replay.why.RootCause;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.SetUrgency;
import dev.daybook.scheduler.execution.ScriptFailure;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FluxResourcesTest {
  private @TempDir Path root;
  private ScriptedBroker broker;
  private AttachedEngine scheduler;
  private volatile Message acquire;
  private volatile Message journal;

  // What the resource module answers at the next start.
  private String hosts = "n[0-3]";
  private String ranks = "0-3";
  private String up = "0-3";
  private volatile String status = "{}";
  private String backlog = "{'name':'resource-define','context':{'method':'kvs'}}";

  @BeforeEach
  void listen() throws IOException {
    broker = new ScriptedBroker(root.resolve("local"));
    broker.on(
        "resource.acquire",
        request -> {
          acquire = request;
          acquired("{'resources':" + resourceSet(ranks, hosts) + ",'up':'" + up + "'}");
        });
    broker.on(
        "resource.journal",
        request -> {
          journal = request;
          broker.send(request.response(json("{'events':[" + backlog + "]}")));
          broker.send(request.response(json("{'events':[]}")));
        });
    broker.answer("resource.status", request -> json(status));
  }

  @AfterEach
  void stop() throws IOException {
    if (scheduler != null) {
      scheduler.close();
    }
    broker.close();
  }

  @Test
  void aDrainedNodeIsNeverTakenForALostOneInEitherOrder() throws IOException {
    start("");
    JobId job = scheduler.awaitJob(scheduler.submit(nodes(4).simulated(600)), JobState.RUN).id();

    status = "{'drain':{'1':{'reason':'fan'}}}";
    acquired("{'down':'1'}");
    scheduler.awaitNodes("up, drained fan, up, up");
    journaled("drain", "{'idset':'1','reason':'fan','overwrite':0}");
    journaled("drain", "{'idset':'2','reason':'disk'}");
    acquired("{'down':'2'}");
    journaled("drain", "{'idset':'1','reason':'two fans','overwrite':1}");
    scheduler.awaitNodes("up, drained two fans, drained disk, up");

    journaled("undrain", "{'idset':'1'}");
    acquired("{'up':'1-2'}");
    journaled("undrain", "{'idset':'2','reason':'mended'}");
    scheduler.awaitNodes("up, up, up, up");
    assertThat(scheduler.eventNames())
        .containsExactly("drain", "drain", "drain", "undrain", "undrain");
    assertThat(((ClusterEvent.NodeChange) scheduler.events.get(4)).reason()).isEqualTo("mended");
    assertThat(scheduler.job(job).state()).isEqualTo(JobState.RUN);
  }

  @Test
  void aNodeIsDownForWhateverReasonFluxGivesOrNone() throws IOException {
    start("");
    journaled("offline", "{'idset':'1'}");
    journaled("torpid", "{'idset':'2'}");
    acquired("{'down':'1-3'}");
    scheduler.awaitNodes("up, down offline, down torpid, down unavailable");

    journaled("drain", "{'idset':'1','reason':'fan'}");
    journaled("online", "{'idset':'1'}");
    acquired("{'up':'2-3'}");
    scheduler.awaitNodes("up, drained fan, up, up");
  }

  @Test
  void aStartAppliesWhatHappenedMeanwhileBeforeItPlacesAJob() throws IOException {
    up = "";
    status = "{'offline':'0-2','drain':{'3':{'reason':'fan'}}}";
    start("[[resource.config]]\nhosts = 'n[0-3]'\nmemory = '1G'");
    JobId job = scheduler.submit(nodes(1).gigabytes(1));
    assertThat(scheduler.nodes())
        .isEqualTo("down offline, down offline, down offline, drained fan");

    up = "3";
    status = "{'offline':'0-1','drain':{'2':{'reason':'disk'}}}";
    start(null);

    ResourceSet given = scheduler.awaitJob(job, JobState.RUN).resources();
    assertThat(given.nodelist()).isEqualTo("n3");
    assertThat(given.toJson().has("scheduling")).isTrue();
    assertThat(given.toFluxJson().has("scheduling")).as("a nested Fluxion would exit").isFalse();
    assertThat(scheduler.nodes()).isEqualTo("down offline, down offline, drained disk, up");
  }

  @Test
  void aShrinkFailsAPendingJobAndLastsAsLongAsTheInstance() throws IOException {
    start("[[resource.config]]\nhosts = 'n[0-3]'\nrack = 'a'\n[queues.q]\nhosts = 'n[0-3]'");
    JobId running = scheduler.awaitJob(scheduler.submit(nodes(4)), JobState.RUN).id();
    JobId pending = scheduler.submit(nodes(4));

    acquired("{'down':'3','shrink':'3'}");

    Job failed = scheduler.awaitJob(pending, JobState.INACTIVE);
    History history = new JournalHistory(scheduler.dir, warning -> {}, (seq, total) -> {});
    RootCause cause =
        Explanation.of(history, history.at(Until.END), failed, Timestamp.NEVER).rootCause();
    assertThat(cause.failure()).contains("1 removed by shrink");
    assertThat(cause.nodeEvent().event().nodelist()).isEqualTo("n3");

    String defined = backlog;
    up = "0-2";
    status = "{'offline':'3'}";
    backlog += ",{'name':'offline','context':{'idset':'3'}}";
    start(null);
    assertThat(scheduler.nodes()).isEqualTo("up, up, up, shrunk");
    assertThat(scheduler.job(running).worstException()).as("job-exec raises it").isNull();

    backlog += ",{'name':'restart','context':{}}," + defined;
    start(null);
    assertThat(scheduler.nodes()).isEqualTo("up, up, up, down offline");
  }

  @Test
  void aDrainOfOurOwnStandsUntilFluxHasIt() throws IOException {
    start("[job-manager.prolog]\ncommand = ['false']");
    JobId job = scheduler.awaitJob(scheduler.submit(nodes(1)), JobState.RUN).id();
    scheduler.engine.report(
        new Report.ScriptEnded(
            job,
            SiteScript.PROLOG,
            1 << 8,
            "",
            List.of(new ScriptFailure(IdSet.of(0), 1 << 8, "", ScriptFailure.Ending.BY_ITSELF))));
    JsonNode lost = broker.awaitRequest("resource.drain").json();
    String reason = lost.path("reason").asText();
    assertThat(lost).isEqualTo(json("{'targets':'0','mode':'update','reason':'" + reason + "'}"));

    start(null);
    assertThat(scheduler.nodes()).startsWith("drained prolog failed for job");
    Message again = broker.awaitRequest("resource.drain");
    assertThat(again.json()).isEqualTo(lost);
    broker.send(again.response(null));
    journaled("drain", "{'idset':'0','reason':'" + reason + "'}");
    AttachedEngine.soon().until(() -> scheduler.eventNames().contains("drain"));

    // Undrained in Flux while the daemon was down.
    start(null);
    assertThat(scheduler.nodes()).isEqualTo("up, up, up, up");
  }

  @Test
  void ourCommandsGoToFluxOrAreRefused() throws IOException {
    start("");
    broker.on(
        "resource.drain",
        request -> {
          broker.send(request.response(null));
          journaled("drain", "{'idset':'" + request.json().path("targets").asText() + "'}");
        });
    broker.on(
        "resource.undrain",
        request -> broker.send(request.error(Errno.EEXIST, "rank 0 not drained")));

    scheduler.call("resource.drain", Json.object().put("targets", "n[1-2]").put("reason", ""));

    assertThat(scheduler.nodes()).isEqualTo("up, drained, drained, up");
    assertThat(broker.awaitRequest("resource.drain").json()).isEqualTo(json("{'targets':'1-2'}"));
    ObjectNode first = Json.object().put("targets", "0");
    assertThatThrownBy(() -> scheduler.call("resource.undrain", first))
        .hasMessage("rank 0 not drained");
    assertThatThrownBy(() -> scheduler.call("daybook.resource-down", first))
        .hasMessageContaining("use resource drain");
  }

  @Test
  void propertiesAndTheExpirationFollowFlux() throws IOException {
    start("");
    long end = Instant.now().getEpochSecond() + 600;
    acquired("{'property-add':{'fast':'1-2'},'expiration':" + end + "}");
    acquired("{'property-remove':{'fast':'1'}}");
    AttachedEngine.soon().until(() -> scheduler.events.size() == 3);

    Job job = scheduler.awaitJob(scheduler.submit(nodes(1).requires("fast")), JobState.RUN);

    assertThat(scheduler.eventNames())
        .containsExactly("property-add", "resource-update", "property-remove");
    assertThat(job.resources().nodelist()).isEqualTo("n2");
    assertThat(job.expiration()).isEqualTo(Timestamp.ofSeconds((double) end));
  }

  @Test
  void brokersOnOneHostAreNodesOfTheirOwn() throws IOException {
    hosts = "h,h,h";
    ranks = "1-3";
    up = "1-3";
    status = "{'exclude':'0','R':" + resourceSet("0-3", "h,h,h,h") + "}";
    start("[resource]\nexclude = '0'\n[queues.q]\nhosts = 'h'");
    journaled("drain", "{'idset':'1'}");
    scheduler.awaitNodes("excluded, drained, up, up");

    Job job = scheduler.awaitJob(scheduler.submit(cores(3).requires("host:h")), JobState.RUN);

    assertThat(job.resources().toJson().at("/execution/nodelist")).isEqualTo(json("['h,h']"));
    ResourceSet allocated =
        ResourceSet.fromJson(
            broker
                .owner("resource")
                .call("job-manager.resource-status", null)
                .result()
                .path("allocated"));
    assertThat(allocated.summary()).isEqualTo("rank2/core[0-1] rank3/core0");
    assertThat(allocated.nodelist()).isEqualTo("h,h");
  }

  @Test
  void theEngineStartsBeforeFluxHasDiscoveredItsNodes() throws IOException {
    start("[[resource.config]]\nhosts = 'n[0-3]'\nsystem-cores = '0'");
    scheduler.awaitJob(scheduler.submit(nodes(1).limit(600)), JobState.RUN);
    JobId large = scheduler.submit(nodes(4).limit(60));
    JobId small = scheduler.submit(cores(1).limit(60).urgency(0));
    broker.on("resource.acquire", request -> acquire = request);
    broker.on("resource.status", request -> broker.send(request.error(Errno.ENOENT, null)));
    broker.answer("attr.get", request -> json("{'value':'n[0-3]'}"));

    start(null);
    scheduler.engine.execute(new SetUrgency(Cluster.OWNER, small, 16)).join();
    assertThat(check(5).errnum()).as("nothing is known to be too large").isZero();
    assertThat(scheduler.nodes()).doesNotContain("up");
    broker.answer("resource.status", request -> json("{'drain':{'1':{'reason':'fan'}}}"));
    acquired("{'resources':" + resourceSet(ranks, hosts) + ",'up':'0,2-3'}");

    assertThat(scheduler.awaitJob(small, JobState.RUN).resources().summary())
        .isEqualTo("rank2/core1");
    journaled("undrain", "{'idset':'1'}");
    acquired("{'up':'1'}");
    AttachedEngine.soon().until(() -> !scheduler.job(large).estimate().equals(Timestamp.NEVER));
  }

  @Test
  void theValidatorLearnsWhetherAJobCouldEverRun() throws IOException {
    start("");
    assertThat(check(4).errnum()).isZero();
    assertThat(check(5).errorText()).startsWith("unsatisfiable request: it asks for 5 nodes");

    acquired("{'shrink':'3'}");
    AttachedEngine.soon().until(() -> scheduler.nodes().contains("shrunk"));
    assertThat(check(4).errorText()).contains("1 removed by shrink");
  }

  @Test
  void theValidatorIsAnsweredWhileTheEngineIsBusy() throws IOException {
    start("");
    assertThat(check(4).errnum()).isZero();
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    scheduler.engine.post(core -> done.join());
    try {
      assertThat(check(3).errnum()).isZero();
    } finally {
      done.complete(true);
    }
  }

  @Test
  void aReloadOfTheResourceModuleBringsItsNewNodes() throws IOException {
    start("");
    JobId running = scheduler.submit(nodes(1));
    scheduler.awaitJob(running, JobState.RUN);

    Message unloaded = acquire;
    broker.on("resource.acquire", request -> broker.send(request.error(Errno.ENOSYS, null)));
    broker.send(unloaded.error(125, "the resource module was unloaded"));
    AttachedEngine.soon().until(() -> !scheduler.nodes().contains("up"));
    assertThat(scheduler.resources.problem())
        .hasValue("Flux's resource module is not loaded, so no job starts");
    JobId needsNewNode = scheduler.submit(nodes(4));
    JobId tooLarge = scheduler.submit(nodes(6));

    broker.answer(
        "resource.acquire",
        request -> json("{'resources':" + resourceSet("0-4", "n[0-4]") + ",'up':'0-4'}"));

    assertThat(scheduler.awaitJob(needsNewNode, JobState.RUN).resources().nodelist())
        .isEqualTo("n[1-4]");
    assertThat(scheduler.awaitJob(tooLarge, JobState.INACTIVE).worstException().exceptionType())
        .isEqualTo("alloc");
    assertThat(scheduler.job(running).state()).isEqualTo(JobState.RUN);
    assertThat(scheduler.resources.ended()).isNotDone();
  }

  @Test
  void anotherSchedulerIsNamedAsTheCause() throws IOException {
    broker.on("resource.acquire", request -> broker.send(request.error(16, null)));
    try (BrokerLink link = BrokerLink.open(new StateDirectory(root), broker.socket())) {
      assertThatThrownBy(() -> FluxResources.acquire(link, new EngineThread()))
          .isInstanceOf(IOException.class)
          .hasMessageStartingWith("another scheduler");
    }
  }

  private Message check(int nodes) {
    JsonNode jobspec = Json.parse(nodes(nodes).toCommand().submission().jobspec().document());
    return broker
        .owner("validator")
        .call("feasibility.check", Json.object().set("jobspec", jobspec));
  }

  private void start(@Nullable String toml) throws IOException {
    if (scheduler != null) {
      scheduler.close();
    }
    scheduler = new AttachedEngine(root.resolve("state"), broker.socket(), toml);
  }

  private void acquired(String response) {
    broker.send(acquire.response(json(response)));
  }

  private void journaled(String name, String context) {
    broker.send(
        journal.response(json("{'events':[{'name':'" + name + "','context':" + context + "}]}")));
  }

  private static String resourceSet(String ranks, String hosts) {
    return "{'version':1,'execution':{'R_lite':[{'rank':'"
        + ranks
        + "','children':{'core':'0-1'}}],'nodelist':['"
        + hosts
        + "']}}";
  }

  private static JsonNode json(String singleQuoted) {
    return Json.parse(singleQuoted.replace('\'', '"'));
  }
}
