package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobCounts;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.query.JobListing;
import dev.daybook.statemachine.state.StateView;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntSupplier;

/** The topics of {@code job-list} that count jobs. */
final class JobStatsService implements Follower {
  private final Services services;
  private final IntSupplier waitingLookups;
  private final AtomicInteger streams = new AtomicInteger();

  /** As in Flux, these count from this daemon's start. For the engine's thread. */
  private final Map<String, Integer> purgedByQueue = new HashMap<>();

  JobStatsService(Services services, IntSupplier waitingLookups) {
    this.services = services;
    this.waitingLookups = waitingLookups;
  }

  void addTo(Router router) {
    services.engine().post(engine -> engine.events().addFollower(this));
    router.openToGuests().add("job-list.job-stats", this::count);
    router
        .openToGuests()
        .add("job-list.stats-get", call -> call.replyWith(readFor(call, this::moduleStats)));
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.PURGE) {
      purgedByQueue.merge(before.queue(), 1, Integer::sum);
    }
  }

  private void count(Call call) {
    if (call.isStreaming()) {
      streams.incrementAndGet();
      ChangingAnswer.stream(call, () -> readFor(call, this::counts), streams::decrementAndGet);
    } else {
      call.replyWith(readFor(call, this::counts));
    }
  }

  private CompletableFuture<JsonNode> readFor(Call call, Function<StateView, JsonNode> reader) {
    services.requireNotPrivate(call.caller());
    return services.read(reader);
  }

  /** What {@code flux module stats job-list} shows. */
  private JsonNode moduleStats(StateView state) {
    ObjectNode stats = Json.object().put("stats_watchers", streams.get());
    // Flux's module looks a job up in the KVS if it has not heard of it yet, which Daybook never
    // does.
    stats.putObject("idsync").put("lookups", 0).put("waits", waitingLookups.getAsInt());
    stats
        .putObject("jobs")
        .put("pending", state.counts().in(JobState.PENDING))
        .put("running", state.counts().in(JobState.RUNNING))
        .put("inactive", state.counts().in(JobState.INACTIVE));
    return stats;
  }

  private JsonNode counts(StateView state) {
    ObjectNode stats = toJson(state.counts(), state.purged());
    ArrayNode queues = stats.putArray("queues");
    for (String name : state.configuration().queues()) {
      if (!name.isEmpty()) {
        queues.add(
            toJson(state.counts(name), purgedByQueue.getOrDefault(name, 0)).put("name", name));
      }
    }
    return stats;
  }

  private static ObjectNode toJson(JobCounts counts, long purged) {
    ObjectNode stats = Json.object();
    stats.set(
        "job_states",
        JobListing.countsByState(counts)
            .put("total", counts.in(JobState.ACTIVE) + counts.in(JobState.INACTIVE)));
    return stats
        .put("successful", counts.with(JobResult.COMPLETED))
        .put("failed", counts.with(JobResult.FAILED))
        .put("canceled", counts.with(JobResult.CANCELED))
        .put("timeout", counts.with(JobResult.TIMEOUT))
        .put("inactive_purged", purged);
  }
}
