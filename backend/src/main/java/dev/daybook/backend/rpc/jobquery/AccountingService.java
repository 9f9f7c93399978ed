package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.ResponseStream;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.usage.Charge;
import dev.daybook.replay.usage.UsageKey;
import dev.daybook.replay.usage.UsageQuery;
import dev.daybook.replay.usage.UsageReport;
import dev.daybook.replay.zone.LocalZone;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.priority.ShareTree;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.query.FoldedArrays;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.query.JobFilter;
import dev.daybook.statemachine.query.JobListing;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * {@code daybook.usage} and {@code daybook.past-jobs}. Each is a stream whose first response has
 * the journal's warnings, and whose others are a row or a job each.
 */
final class AccountingService {
  /** They are all kept until the caller has read them. */
  private static final int MAX_PAST_JOBS = 100_000;

  private static final int MAX_UNREAD = 2;

  private final Services services;
  private final JournalReplays replays;

  /** How many answers each user has yet to read. */
  private final Map<Long, Integer> unread = new ConcurrentHashMap<>();

  AccountingService(Services services, JournalReplays replays) {
    this.services = services;
    this.replays = replays;
  }

  void addTo(Router router) {
    router.openToGuests().addCostly("daybook.usage", this::usage);
    router.openToGuests().addCostly("daybook.past-jobs", this::pastJobs);
  }

  private void usage(Call call) {
    Fields request = call.fields();
    UsageQuery query =
        new UsageQuery(
            request.texts("by").stream().map(UsageKey::parse).distinct().toList(),
            date(request, "since", Timestamp.EPOCH),
            date(request, "until", Timestamp.NEVER),
            request.parse("tz", LocalZone::rulesOf, LocalZone.rules()));
    boolean ofMachine = request.bool("machine", false);
    if (ofMachine) {
      services.requireNotPrivate(call.caller());
    }
    stream(
        call,
        view -> {
          Predicate<Charge> visible = visibleTo(call.caller(), view);
          return past -> {
            UsageReport report = UsageReport.of(past.history(), past.durable(), query, visible);
            return withHead(past, Json.object(), ofMachine ? report.machineRows() : report.rows());
          };
        });
  }

  /** A guest sees their own jobs and those of their banks; in private mode, only their own. */
  private Predicate<Charge> visibleTo(Caller caller, EngineView view) {
    if (caller.isOwner()) {
      return charge -> true;
    }
    Set<String> banks =
        view.standings().stream()
            .filter(
                standing ->
                    services.showsAllTo(caller)
                        && Objects.equals(standing.userid(), caller.userid())
                        && !standing.bank().isEmpty())
            .map(ShareTree.Standing::bank)
            .collect(Collectors.toSet());
    return charge -> charge.userid() == caller.userid() || banks.contains(charge.bank());
  }

  private void pastJobs(Call call) {
    Fields request = call.fields();
    Caller caller = call.caller();
    JobAttributes attributes = new JobAttributes(request.texts("attrs"));
    JsonNode constraint = ListConstraint.of(request, services.config());
    boolean folds = request.bool("fold_arrays", false);
    Timestamp at = date(request, "at", Timestamp.NEVER);
    long atSeq = request.integer("at_seq", 1, Long.MAX_VALUE, Long.MAX_VALUE);
    stream(
        call,
        view ->
            past -> {
              Predicate<Job> wanted =
                  JobFilter.parse(constraint)
                      .and(job -> caller.isOwner() || job.userid() == caller.userid());
              Until until =
                  new Until(
                      Math.min(atSeq, past.durable().seq()),
                      past.history().extent().clock().toJournal(at));
              History.Scene scene = past.history().at(until);
              Jobs jobs = scene.select(wanted.and(atMost(MAX_PAST_JOBS)));
              FoldedArrays arrays = new FoldedArrays(jobs, job -> folds);
              ObjectNode head =
                  Json.object().put("now", Timestamp.min(at, new SystemClock().wall()).seconds());
              return withHead(
                  past,
                  head,
                  JobListing.select(jobs, arrays::shows, 0).stream()
                      .map(job -> arrays.describe(job, attributes)));
            });
  }

  private static Predicate<Job> atMost(int most) {
    AtomicInteger count = new AtomicInteger();
    return job -> {
      if (count.incrementAndGet() > most) {
        throw new RpcException(
            Errno.EOVERFLOW,
            "more than " + most + " jobs match; narrow them with --since and --until");
      }
      return true;
    };
  }

  private static Timestamp date(Fields request, String key, Timestamp otherwise) {
    return request.has(key) ? Timestamp.ofSeconds(request.number(key)) : otherwise;
  }

  private static Iterator<ObjectNode> withHead(
      JournalReplays.Past past, ObjectNode head, Stream<ObjectNode> items) {
    past.warnings().forEach(head.putArray("warnings")::add);
    return Stream.concat(Stream.of(head), items).iterator();
  }

  private void stream(
      Call call, Function<EngineView, JournalReplays.Question<Iterator<ObjectNode>>> prepare) {
    long userid = call.caller().userid();
    if (!call.isStreaming()) {
      throw new RpcException(
          Errno.EPROTO, call.topic() + " answers with a stream; set the streaming flag");
    }
    if (!call.caller().isOwner() && unread.getOrDefault(userid, 0) >= MAX_UNREAD) {
      throw new RpcException(
          Errno.EAGAIN, "you have " + MAX_UNREAD + " such answers unread; read or end one first");
    }
    call.when(
        replays.ask(prepare),
        responses -> {
          unread.merge(userid, 1, Integer::sum);
          call.stream(
              ResponseStream.of(
                  responses,
                  () ->
                      unread.computeIfPresent(
                          userid, (user, open) -> open == 1 ? null : open - 1)));
        });
  }
}
