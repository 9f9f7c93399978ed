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
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.query.FoldedArrays;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.query.JobListing;
import dev.daybook.statemachine.state.StateView;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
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

  private final AtomicInteger waitingLookups = new AtomicInteger();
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

  /** How many requests wait for a job to reach a state. */
  int waitingLookups() {
    return waitingLookups.get();
  }

  private void list(Call call) {
    Fields fields = call.fields();
    JobAttributes attributes = attributesOf(fields);
    ListRequest request = ListRequest.of(fields, services.config());
    if (call.resumesAfter().isPresent()) {
      // The rest of a listing cannot be made, and to begin again would show jobs twice.
      throw new RpcException(Errno.ECONNRESET, "the job manager has restarted; ask again");
    }
    Caller caller = call.caller();
    boolean seesAll = services.showsAllTo(caller);
    OptionalLong user = seesAll ? request.onlyUser() : OptionalLong.of(caller.userid());
    Function<Jobs, Listing> select =
        jobs -> {
          Predicate<Job> wanted =
              request.parseFilter().and(job -> seesAll || job.userid() == caller.userid());
          Iterable<Job> candidates = user.isPresent() ? jobs.of(user.getAsLong()) : jobs;
          if (!request.foldsArrays()) {
            return new Listing(select(candidates, wanted, request.limit()), attributes::describe);
          }
          FoldedArrays arrays = new FoldedArrays(candidates, wanted);
          return new Listing(
              select(candidates, wanted.and(arrays::shows), request.limit()),
              job -> arrays.describe(job, attributes));
        };
    if (call.isStreaming()) {
      call.when(services.scan(select), listing -> stream(call, listing));
    } else {
      call.replyWith(services.scan(select.andThen(Listing::whole)));
    }
  }

  private JobAttributes attributesOf(Fields request) {
    return new JobAttributes(ListRequest.attributeNames(request), taskData::usageSoFar);
  }

  /**
   * Each job that is listed counts as one comparison. Flux counts no fewer, so a site's limit
   * refuses nothing here that it would allow there.
   */
  private List<Job> select(Iterable<Job> jobs, Predicate<Job> wanted, int limit) {
    List<Job> chosen = JobListing.select(jobs, wanted, limit);
    long allowed = services.config().maxComparisons();
    if (allowed > 0 && chosen.size() > allowed) {
      throw new RpcException(
          Errno.EINVAL,
          "Excessive comparisons: %d jobs match, but job-list.max_comparisons is %d; ask for fewer"
              .formatted(chosen.size(), allowed));
    }
    return chosen;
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
    JobAttributes attributes = attributesOf(request);
    JobId id = ListRequest.wellFormed(() -> JobId.fromJson(request, "id"));
    int states = ListRequest.wellFormed(() -> (int) request.integer("state", 0, 127, 0));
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
          waitingLookups.incrementAndGet();
          call.linger(
              () -> {
                waitingLookups.decrementAndGet();
                services.engine().ask(view -> watchers.remove(id, watcher));
              });
          call.reply(reached, toJson);
        });
  }

  private static void listAttributes(Call call) {
    ArrayNode names = Json.array().add("all");
    JobAttributes.standardNames().forEach(names::add);
    call.reply(Json.object().set("attrs", names));
  }
}
