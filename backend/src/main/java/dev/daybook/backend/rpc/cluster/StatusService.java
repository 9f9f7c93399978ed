package dev.daybook.backend.rpc.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.journal.JournalReader;
import dev.daybook.replication.MemberStatus;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.query.JobListing;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.Subtree;
import dev.daybook.statemachine.state.StateView;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** {@code daybook.status}: the backend at a glance, from counts alone. */
public record StatusService(Services services) {
  void addTo(Router router) {
    router
        .openToGuests()
        .addCostly(
            "daybook.status",
            call ->
                call.reply(
                    status(),
                    status ->
                        services.showsAllTo(call.caller())
                            ? status
                            : ((ObjectNode) status).without("jobs")));
  }

  public CompletableFuture<JsonNode> status() {
    return services
        .outages()
        .orInstead(() -> services.engine().ask(this::status), StatusService::statusInOutage)
        .thenApply(this::addReplicas)
        .thenApplyAsync(this::addFiles, services.queries());
  }

  /** It has no counts, as another backend may have changed them since. */
  private static ObjectNode statusInOutage(String cause) {
    return heading(List.of(cause + ": requests are refused and no job starts"));
  }

  private static ObjectNode heading(List<String> problems) {
    ObjectNode status = Json.object().put("health", problems.isEmpty() ? "ready" : "degraded");
    problems.forEach(status.putArray("problems")::add);
    return status
        .put("pid", ProcessHandle.current().pid())
        .put("uptime", ManagementFactory.getRuntimeMXBean().getUptime() / 1000.0);
  }

  /**
   * One that is down is no problem, or a cluster manager that asks /healthz would fail over for it.
   */
  private ObjectNode addReplicas(ObjectNode status) {
    for (MemberStatus member : services.log().members()) {
      status
          .withArrayProperty("replicas")
          .addObject()
          .put("name", member.name())
          .put("reachable", member.isReachable())
          .put("seq", member.seq());
    }
    return status;
  }

  /** A line for each thing that is not working. */
  public CompletableFuture<List<String>> problems() {
    return status()
        .thenApply(status -> status.path("problems").valueStream().map(JsonNode::asText).toList());
  }

  /** Adds sizes and free space. That asks the file system, which the engine must not wait for. */
  private JsonNode addFiles(ObjectNode status) {
    ObjectNode journal = status.withObjectProperty("journal");
    try {
      journal.put("bytes", services.log().journal().usedBytes());
      JournalReader.lostBeginning(services.dir())
          .ifPresent(
              loss -> status.put("health", "degraded").withArrayProperty("problems").add(loss));
    } catch (IOException e) {
      status
          .put("health", "degraded")
          .withArrayProperty("problems")
          .add("the journal's files cannot be listed: " + e.getMessage());
    }
    journal.put("free_bytes", services.log().journal().freeBytes());
    services
        .snapshots()
        .latest()
        .ifPresent(
            snapshot -> {
              Duration age = new Timestamp(snapshot.timeMicros()).until(new SystemClock().wall());
              journal
                  .putObject("snapshot")
                  .put("seq", snapshot.seq())
                  .put("age", Math.max(0, Fsd.seconds(age)));
            });
    return status;
  }

  private ObjectNode status(EngineView view) {
    StateView state = view.state();
    ObjectNode status = heading(problemsOf(view));
    status
        .put("clock_offset", Fsd.seconds(state.clockOffset()))
        .set("jobs", JobListing.countsByState(state.counts()));

    ObjectNode nodes = status.putObject("nodes");
    for (NodeState nodeState : NodeState.values()) {
      nodes.put(nodeState.label(), state.resources().ranksIn(nodeState).size());
    }
    Subtree cluster = state.resources().cluster();
    status
        .putObject("cores")
        .put("total", cluster.total().cores())
        .put("free", cluster.free().cores());
    status
        .putObject("gpus")
        .put("total", cluster.total().gpus())
        .put("free", cluster.free().gpus());

    ArrayNode queues = status.putArray("queues");
    for (String name : services.config().queueNames()) {
      ObjectNode queue = QueueService.statusOf(name, services.config(), state);
      queues.add(name.isEmpty() ? queue : queue.put("name", name));
    }
    status
        .putObject("journal")
        .put("seq", services.log().lastSeq())
        .put("epoch", services.log().journal().epoch());
    return status;
  }

  private List<String> problemsOf(EngineView view) {
    StateView state = view.state();
    List<String> problems = new ArrayList<>(services.problems().get());
    services
        .log()
        .shortage()
        .ifPresent(
            cause ->
                problems.add(
                    "the journal's disk is full ("
                        + cause
                        + "): submissions are refused and no job starts"));
    view.memoryProblem().ifPresent(problems::add);
    for (String queue : state.queuesWithJobs()) {
      int stranded = state.counts(queue).in(JobState.PENDING);
      if (stranded > 0 && !services.config().queues().containsKey(queue)) {
        problems.add(
            stranded
                + " job(s) wait in "
                + (queue.isEmpty() ? "the anonymous queue" : "queue " + queue)
                + ", which is not in the configuration");
      }
    }
    return problems;
  }
}
