package dev.daybook.backend.service;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.server.RpcException;
import dev.daybook.backend.server.Source;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobCounts;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.query.JobFilter;
import dev.daybook.statemachine.query.JobListing;
import dev.daybook.statemachine.state.State;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** {@code job-list}: listings and counts (RFC 43). */
record JobListService(Services services, JobWatchers watchers) {
  /** A listing that is not streamed must fit in one message. */
  private static final int MAX_UNSTREAMED = 10_000;

  void addTo(Router router) {
    Router guests = router.openToGuests();
    guests.add("job-list.list", this::list);
    guests.add("job-list.list-id", this::listId);
    guests.add("job-list.list-attrs", JobListService::listAttributes);
    guests.add(
        "job-list.job-stats",
        call -> call.reply(services.read(JobListService::stats), Function.identity()));
  }

  private void list(Call call) {
    Fields request = call.fields();
    JobAttributes attributes = new JobAttributes(request.texts("attrs"));
    int limit = (int) request.integer("max_entries", 0, Integer.MAX_VALUE, 0);
    Timestamp since = Timestamp.ofSeconds(request.number("since", 0));
    Predicate<Job> filter =
        JobFilter.parse(request.node().path("constraint"))
            .and(
                job ->
                    Objects.requireNonNullElse(job.entered(JobState.INACTIVE), Timestamp.NEVER)
                        .isAfter(since));
    call.when(
        services.scan(jobs -> JobListing.select(jobs, filter, limit)),
        jobs -> {
          if (call.isStreaming()) {
            // The first response, which there must always be, says which version of the protocol
            // this is.
            call.stream(
                Source.of(
                    IntStream.range(0, Math.max(1, jobs.size()))
                        .mapToObj(
                            index -> {
                              ObjectNode response =
                                  describe(
                                      attributes,
                                      jobs.subList(index, Math.min(index + 1, jobs.size())));
                              return index == 0 ? response.put("version", 1) : response;
                            })
                        .iterator()));
          } else if (jobs.size() <= MAX_UNSTREAMED) {
            call.reply(describe(attributes, jobs));
          } else {
            throw new RpcException(
                Errno.EOVERFLOW,
                "more than "
                    + MAX_UNSTREAMED
                    + " jobs match; ask for a stream, or set max_entries");
          }
        });
  }

  private static ObjectNode describe(JobAttributes attributes, List<Job> jobs) {
    return Json.object()
        .set("jobs", Json.array().addAll(jobs.stream().map(attributes::describe).toList()));
  }

  private void listId(Call call) {
    Fields request = call.fields();
    JobAttributes attributes = new JobAttributes(request.texts("attrs"));
    JobId id = JobId.fromJson(request, "id");
    int states = (int) request.integer("state", 0, 127, 0);
    call.reply(
        states == 0 ? services.job(id) : reaching(call, id, states),
        job -> Json.object().set("job", attributes.describe(job)));
  }

  /** The job once it has been in one of some states, or has ended without. */
  @SuppressWarnings("FutureReturnValueIgnored") // Removing a watcher cannot fail.
  private CompletableFuture<Job> reaching(Call call, JobId id, int states) {
    CompletableFuture<Job> reached = new CompletableFuture<>();
    Consumer<Job> watcher =
        job -> {
          if (job.state() == JobState.INACTIVE
              || Arrays.stream(JobState.values())
                  .anyMatch(state -> state.isIn(states) && job.entered(state) != null)) {
            reached.complete(job);
          }
        };
    call.linger(() -> services.engine().execute(context -> watchers.remove(id, watcher)));
    return services
        .engine()
        .execute(
            context -> watchers.add(context.ledger(), Services.find(context.state(), id), watcher))
        .thenCompose(unused -> reached);
  }

  private static void listAttributes(Call call) {
    ArrayNode names = Json.array().add("all");
    JobAttributes.standardNames().forEach(names::add);
    call.reply(Json.object().set("attrs", names));
  }

  private static JsonNode stats(State state) {
    ObjectNode stats = stats(state.counts()).put("inactive_purged", state.purged());
    ArrayNode queues = stats.putArray("queues");
    state.configuration().queues().stream()
        .filter(name -> !name.isEmpty())
        // Flux's client needs the key, but purged jobs are counted only as a whole.
        .map(name -> stats(state.counts(name)).put("name", name).put("inactive_purged", 0))
        .forEach(queues::add);
    return stats;
  }

  private static ObjectNode stats(JobCounts counts) {
    ObjectNode stats = Json.object();
    stats.set(
        "job_states",
        StatusService.byState(counts)
            .put("total", counts.in(JobState.ACTIVE) + counts.in(JobState.INACTIVE)));
    return stats
        .put("successful", counts.with(JobResult.COMPLETED))
        .put("failed", counts.with(JobResult.FAILED))
        .put("canceled", counts.with(JobResult.CANCELED))
        .put("timeout", counts.with(JobResult.TIMEOUT));
  }
}
