package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.ResponseStream;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.JobWatchers;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobCounts;
import dev.daybook.statemachine.job.JobResult;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.query.FoldedArrays;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.query.JobFilter;
import dev.daybook.statemachine.query.JobListing;
import dev.daybook.statemachine.state.StateView;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** {@code job-list}: listings and counts (RFC 43). */
final class JobListService {
  /** A listing that is not streamed must fit in one message. */
  private static final int MAX_UNSTREAMED = 10_000;

  /** Each keeps its jobs until they have been read. */
  private static final int MAX_GUEST_LISTINGS = 16;

  /** Each may expand to a million names. */
  private static final int MAX_HOSTLISTS = 4;

  private final Services services;
  private final JobWatchers watchers;

  /** How many streamed listings each guest has open. */
  private final Map<Long, Integer> listings = new ConcurrentHashMap<>();

  private final TaskData taskData;

  JobListService(Services services, JobWatchers watchers, TaskData taskData) {
    this.taskData = taskData;
    this.services = services;
    this.watchers = watchers;
  }

  void addTo(Router router) {
    Router guests = router.openToGuests();
    guests.addCostly("job-list.list", this::list);
    guests.add("job-list.list-id", this::listId);
    guests.add("job-list.list-attrs", JobListService::listAttributes);
    guests.add("job-list.job-stats", this::count);
  }

  private void count(Call call) {
    Supplier<CompletableFuture<JsonNode>> counts =
        () -> {
          services.requireNotPrivate(call.caller());
          return services.read(JobListService::stats);
        };
    if (call.isStreaming()) {
      ChangingAnswer.stream(call, counts);
    } else {
      call.replyWith(counts.get());
    }
  }

  private void list(Call call) {
    Fields request = call.fields();
    JobAttributes attributes = new JobAttributes(request.texts("attrs"), taskData::usageSoFar);
    int limit = (int) request.integer("max_entries", 0, Integer.MAX_VALUE, 0);
    Timestamp since = Timestamp.ofSeconds(request.number("since", 0));
    JsonNode constraint = constraintOf(request);
    Caller caller = call.caller();
    Predicate<Job> visible =
        services.showsAllTo(caller) ? job -> true : job -> job.userid() == caller.userid();
    boolean folds = request.bool("fold_arrays", false);
    Function<Jobs, Listing> select =
        jobs -> {
          Predicate<Job> wanted = visible.and(filter(constraint, since));
          if (!folds) {
            return new Listing(JobListing.select(jobs, wanted, limit), attributes::describe);
          }
          FoldedArrays arrays = new FoldedArrays(jobs, wanted);
          return new Listing(
              JobListing.select(jobs, wanted.and(arrays::shows), limit),
              job -> arrays.describe(job, attributes));
        };
    if (call.isStreaming()) {
      call.when(services.scan(select), listing -> stream(call, listing));
    } else {
      call.replyWith(services.scan(select.andThen(JobListService::whole)));
    }
  }

  static JsonNode constraintOf(Fields request) {
    JsonNode constraint = request.node().path("constraint");
    if (constraint.findValues("hostlist").size() > MAX_HOSTLISTS) {
      throw request.expected("constraint", "at most " + MAX_HOSTLISTS + " hostlist terms");
    }
    return constraint;
  }

  private record Listing(List<Job> jobs, Function<Job, ObjectNode> describer) {}

  private static Predicate<Job> filter(JsonNode constraint, Timestamp since) {
    return JobFilter.parse(constraint)
        .and(
            job ->
                job.dated(
                        Objects.requireNonNullElse(job.entered(JobState.INACTIVE), Timestamp.NEVER))
                    .isAfter(since));
  }

  private void stream(Call call, Listing listing) {
    List<Job> jobs = listing.jobs;
    long userid = call.caller().userid();
    if (!call.caller().isOwner() && listings.getOrDefault(userid, 0) >= MAX_GUEST_LISTINGS) {
      throw new RpcException(
          Errno.EAGAIN,
          "you have " + MAX_GUEST_LISTINGS + " listings unread; read or end one first");
    }
    listings.merge(userid, 1, Integer::sum);
    // The first response, which there must always be, says which version of the protocol this is.
    Iterator<ObjectNode> responses =
        IntStream.range(0, Math.max(1, jobs.size()))
            .mapToObj(
                index -> {
                  ObjectNode response =
                      describe(listing, jobs.subList(index, Math.min(index + 1, jobs.size())));
                  return index == 0 ? response.put("version", 1) : response;
                })
            .iterator();
    call.stream(
        ResponseStream.of(
            responses,
            () -> listings.computeIfPresent(userid, (user, open) -> open == 1 ? null : open - 1)));
  }

  /** Gives up as soon as the answer has outgrown a message. */
  private static JsonNode whole(Listing listing) {
    List<Job> jobs = listing.jobs;
    ObjectNode response = Json.object();
    ArrayNode described = response.putArray("jobs");
    long bytes = 0;
    for (Job job : jobs) {
      ObjectNode json = listing.describer.apply(job);
      bytes += Json.bytes(json).length;
      if (jobs.size() > MAX_UNSTREAMED || bytes > Frames.MAX_BYTES) {
        throw new RpcException(
            Errno.EOVERFLOW,
            "more than "
                + MAX_UNSTREAMED
                + " jobs or 16 MiB match; ask for a stream, or set max_entries");
      }
      described.add(json);
    }
    return response;
  }

  private static ObjectNode describe(Listing listing, List<Job> jobs) {
    return Json.object()
        .set("jobs", Json.array().addAll(jobs.stream().map(listing.describer).toList()));
  }

  private void listId(Call call) {
    Fields request = call.fields();
    JobAttributes attributes = new JobAttributes(request.texts("attrs"), taskData::usageSoFar);
    JobId id = JobId.fromJson(request, "id");
    int states = (int) request.integer("state", 0, 127, 0);
    Function<Job, JsonNode> toJson = job -> Json.object().set("job", attributes.describe(job));
    if (states == 0) {
      call.reply(services.read(state -> services.findFor(call.caller(), state, id)), toJson);
    } else {
      replyOnReaching(call, id, states, toJson);
    }
  }

  /** Gives the job once it has been in one of some states, or has ended without. */
  @SuppressWarnings("FutureReturnValueIgnored") // Removing a watcher cannot fail.
  private void replyOnReaching(Call call, JobId id, int states, Function<Job, JsonNode> toJson) {
    CompletableFuture<Job> reached = new CompletableFuture<>();
    Consumer<Job> watcher =
        job -> {
          if (job.state() == JobState.INACTIVE
              || Arrays.stream(JobState.values())
                  .anyMatch(state -> state.isIn(states) && job.entered(state) != null)) {
            reached.complete(job);
          }
        };
    // Lingering frees the request's place, so it comes after the engine has had its part.
    call.when(
        services
            .engine()
            .ask(
                view ->
                    watchers.add(
                        view.events(), services.findFor(call.caller(), view.state(), id), watcher)),
        unused -> {
          call.linger(() -> services.engine().ask(view -> watchers.remove(id, watcher)));
          call.reply(reached, toJson);
        });
  }

  private static void listAttributes(Call call) {
    ArrayNode names = Json.array().add("all");
    JobAttributes.standardNames().forEach(names::add);
    call.reply(Json.object().set("attrs", names));
  }

  private static JsonNode stats(StateView state) {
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
        JobListing.countsByState(counts)
            .put("total", counts.in(JobState.ACTIVE) + counts.in(JobState.INACTIVE)));
    return stats
        .put("successful", counts.with(JobResult.COMPLETED))
        .put("failed", counts.with(JobResult.FAILED))
        .put("canceled", counts.with(JobResult.CANCELED))
        .put("timeout", counts.with(JobResult.TIMEOUT));
  }
}
