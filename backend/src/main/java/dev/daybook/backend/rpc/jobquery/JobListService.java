package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.ResponseStream;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.JobWatchers;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.query.FoldedArrays;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.query.JobFilter;
import dev.daybook.statemachine.query.JobListing;
import dev.daybook.statemachine.state.StateView;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** {@code job-list}: listings (RFC 43). */
final class JobListService {
  /** Each keeps its jobs until they have been read. */
  private static final int MAX_GUEST_LISTINGS = 16;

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
  }

  private void list(Call call) {
    Fields request = call.fields();
    JobAttributes attributes = new JobAttributes(request.texts("attrs"), taskData::usageSoFar);
    int limit = (int) request.integer("max_entries", 0, Integer.MAX_VALUE, 0);
    Timestamp since = Timestamp.ofSeconds(request.number("since", 0));
    JsonNode constraint = ListConstraint.of(request, services.config());
    if (call.resumesAfter().isPresent()) {
      // The rest of a listing cannot be made, and to begin again would show jobs twice.
      throw new RpcException(Errno.ECONNRESET, "the job manager has restarted; ask again");
    }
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
      call.replyWith(services.scan(select.andThen(Listing::whole)));
    }
  }

  private static Predicate<Job> filter(JsonNode constraint, Timestamp since) {
    return JobFilter.parse(constraint)
        .and(
            job ->
                job.dated(
                        Objects.requireNonNullElse(job.entered(JobState.INACTIVE), Timestamp.NEVER))
                    .isAfter(since));
  }

  private void stream(Call call, Listing listing) {
    long userid = call.caller().userid();
    if (!call.caller().isOwner() && listings.getOrDefault(userid, 0) >= MAX_GUEST_LISTINGS) {
      throw new RpcException(
          Errno.EAGAIN,
          "you have " + MAX_GUEST_LISTINGS + " listings unread; read or end one first");
    }
    listings.merge(userid, 1, Integer::sum);
    call.stream(
        ResponseStream.of(
            listing.responses(),
            () -> listings.computeIfPresent(userid, (user, open) -> open == 1 ? null : open - 1)));
  }

  private void listId(Call call) {
    Fields request = call.fields();
    JobAttributes attributes = new JobAttributes(request.texts("attrs"), taskData::usageSoFar);
    JobId id = JobId.fromJson(request, "id");
    int states = (int) request.integer("state", 0, 127, 0);
    Function<Job, JsonNode> toJson =
        job -> Json.object().set("job", Listing.readableByFlux(attributes.describe(job)));
    if (states == 0) {
      call.reply(services.read(state -> find(call, state, id)), toJson);
    } else {
      replyOnReaching(call, id, states, toJson);
    }
  }

  /** Scripts look for the words with which Flux refuses an unknown job. */
  private Job find(Call call, StateView state, JobId id) {
    try {
      return services.findFor(call.caller(), state, id);
    } catch (Rejection unknown) {
      throw new RpcException(Errno.ENOENT, Errno.ENOENT_TEXT);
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
            .ask(view -> watchers.add(view.events(), find(call, view.state(), id), watcher)),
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
}
