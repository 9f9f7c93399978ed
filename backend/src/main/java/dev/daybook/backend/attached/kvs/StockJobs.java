package dev.daybook.backend.attached.kvs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.Adoption;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.FluxEvents;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.jobspec.SubmissionReader;
import dev.daybook.statemachine.state.QueueStatus;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds in the KVS what Flux's own job manager did, before Daybook's first start or between two,
 * and has it journaled. It runs on the thread that starts the daemon, before there is an engine.
 */
public final class StockJobs {
  private static final Logger LOG = LoggerFactory.getLogger(StockJobs.class);

  /** How many KVS lookups are in flight at once. */
  private static final int WINDOW = 256;

  /** A job's directory is four levels down, each with four hexadecimal digits of its id. */
  private static final int LEVELS = 4;

  /** A job's keys. All but the eventlog are read only if that has something new. */
  private record Stored(
      JobId id,
      List<JsonNode> eventlog,
      Optional<String> jobspec,
      Optional<String> r,
      Optional<String> j) {}

  private final Kvs kvs;
  private final StateDirectory dir;
  private final State state;
  private final Config config;
  private final Log log;
  private final SubmissionReader reader = new SubmissionReader();
  private final Map<JobId, List<Job.Logged>> news = new TreeMap<>();

  public StockJobs(Kvs kvs, StateDirectory dir, State state, Config config, Log log) {
    this.kvs = kvs;
    this.dir = dir;
    this.state = state;
    this.config = config;
    this.log = log;
  }

  /** Returns the jobs that had ended under Flux, which the KVS has whole. */
  public Set<JobId> adopt(long lastSeq, Clock clock, long owner) throws IOException {
    JobManagerCheckpoint checkpoint = JobManagerCheckpoint.read(kvs);
    UnmirroredChanges unmirrored = UnmirroredChanges.find(kvs, dir, lastSeq);
    // Flux cannot have purged a job without writing its checkpoint, so ours spares most of the
    // walk.
    boolean walksAll = checkpoint.isStocks() || !unmirrored.isKnown();
    Set<JobId> present = new TreeSet<>(ids(walksAll ? new JobId(0) : checkpoint.lastId()));
    Set<JobId> wanted = new TreeSet<>();
    present.stream()
        .filter(id -> state.jobs().find(id) == null && !unmirrored.purged().contains(id))
        .forEach(wanted::add);
    state.jobs().stream().filter(job -> job.state().isActive()).map(Job::id).forEach(wanted::add);
    inWindows(List.copyOf(wanted), this::fetch, this::take);

    Set<JobId> purged = new TreeSet<>();
    if (walksAll) {
      state.jobs().stream()
          .map(Job::id)
          .filter(id -> !present.contains(id) && unmirrored.hasHad(id))
          .forEach(purged::add);
    }
    // A new journal takes the queues from any checkpoint, as when Flux is restored from a dump.
    Map<String, QueueStatus> queues =
        checkpoint.isStocks() || (!unmirrored.isKnown() && state.configuration().queues().isEmpty())
            ? checkpoint.queues(owner)
            : Map.of();
    if (news.isEmpty() && purged.isEmpty() && queues.isEmpty() && !checkpoint.isStocks()) {
      return Set.of();
    }
    Adoption.post(
        new Adoption.History(news, purged, queues), state, config, log, clock, owner, LOG::warn);
    LOG.info(
        "Took over {} job(s) and {} queue(s) from Flux's KVS, and {} purge(s)",
        news.size(),
        queues.size(),
        purged.size());
    return news.keySet().stream()
        .filter(id -> state.jobs().find(id) != null && !state.job(id).state().isActive())
        .collect(Collectors.toSet());
  }

  /** The ids of the jobs in the KVS, from one up. */
  private List<JobId> ids(JobId from) throws IOException {
    String first = Kvs.directoryOf(from);
    List<String> level = List.of("job");
    for (int depth = 0; depth < LEVELS; depth++) {
      List<String> below = new ArrayList<>();
      inWindows(
          level,
          parent ->
              kvs.list(parent)
                  .thenApply(
                      names ->
                          names.stream()
                              .filter(name -> name.matches("[0-9a-f]{4}"))
                              .map(name -> parent + "." + name)),
          keys ->
              keys.filter(key -> key.compareTo(first.substring(0, key.length())) >= 0)
                  .forEach(below::add));
      level = below;
    }
    return level.stream().map(key -> JobId.parse(key.substring("job.".length()))).toList();
  }

  private static <T, R> void inWindows(
      List<T> items, Function<T, CompletableFuture<R>> ask, Consumer<R> take) throws IOException {
    Queue<CompletableFuture<R>> asked = new ArrayDeque<>();
    for (Iterator<T> next = items.iterator(); next.hasNext() || !asked.isEmpty(); ) {
      if (next.hasNext() && asked.size() < WINDOW) {
        asked.add(ask.apply(next.next()));
      } else {
        take.accept(Broker.await("read Flux's KVS", asked.remove()));
      }
    }
  }

  private CompletableFuture<Stored> fetch(JobId id) {
    Job known = state.jobs().find(id);
    String directory = Kvs.directoryOf(id);
    return kvs.lookup(directory + ".eventlog")
        .thenCompose(
            text -> {
              List<JsonNode> all = Kvs.entriesOf(text.orElse(""));
              List<JsonNode> eventlog =
                  all.subList(
                      known == null ? 0 : JobKeys.agreeing(all, known.datedEventlog()), all.size());
              boolean isNew = known == null && !eventlog.isEmpty();
              var jobspec = lookupIf(isNew, directory + ".jobspec");
              var r = lookupIf(has(eventlog, "alloc"), directory + ".R");
              var j = lookupIf(isNew && !has(eventlog, "clean"), directory + ".J");
              return CompletableFuture.allOf(jobspec, r, j)
                  .thenApply(done -> new Stored(id, eventlog, jobspec.join(), r.join(), j.join()));
            });
  }

  /** Flux stores some values with the NUL that ends a C string, which trim removes. */
  private CompletableFuture<Optional<String>> lookupIf(boolean needed, String key) {
    return needed
        ? kvs.lookup(key).thenApply(text -> text.map(String::trim))
        : CompletableFuture.completedFuture(Optional.empty());
  }

  private static boolean has(List<JsonNode> eventlog, String name) {
    return eventlog.stream().anyMatch(entry -> entry.path("name").asText().equals(name));
  }

  private void take(Stored stored) {
    try {
      if (!stored.eventlog.isEmpty()) {
        news.put(stored.id, eventsOf(stored));
      }
    } catch (FormatException e) {
      if (state.jobs().find(stored.id) != null) {
        // A job with a damaged record may have run already, and must not run again.
        var failure =
            new JobEvent.Raised(
                "adopt",
                JobEvent.Raised.FATAL,
                "Flux's record of it is damaged: " + e.getMessage(),
                ClusterEvent.NodeChange.BY_FLUX);
        news.put(stored.id, List.of(new Job.Logged(state.time(), failure)));
      }
      String warning =
          "Job %s is damaged in Flux's KVS, and is not replayed: %s"
              .formatted(stored.id.f58Plain(), e.getMessage());
      LOG.warn(warning);
      kvs.broker().log(true, warning);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Job.Logged> eventsOf(Stored stored) throws IOException {
    Job known = state.jobs().find(stored.id);
    Jobspec jobspec = known == null ? null : known.jobspec();
    ResourceSet resources =
        config
            .inventory()
            .named(
                stored
                    .r
                    .map(Json::parse)
                    .map(ResourceSet::fromJson)
                    .orElse(Inventory.EMPTY.toResourceSet()));
    List<Job.Logged> events = new ArrayList<>();
    for (JsonNode json : stored.eventlog) {
      Fields entry = Fields.of(json, "eventlog");
      Fields context = entry.optionalObject("context");
      JobEvent event =
          jobspec == null
              ? submit(stored, entry)
              : FluxEvents.read(entry.text("name"), context, jobspec, resources);
      if (event instanceof JobEvent.Submit submit) {
        jobspec = submit.jobspec();
      } else if (event instanceof JobEvent.JobspecUpdate update) {
        jobspec = update.result().withoutSimulation();
        event = new JobEvent.JobspecUpdate(update.changesJson(), jobspec);
      }
      events.add(new Job.Logged(FluxEvents.time(entry), event));
    }
    if (known == null
        && !has(stored.eventlog, "validate")
        && !has(stored.eventlog, "depend")
        && !has(stored.eventlog, "clean")) {
      throw new FormatException("its eventlog ends before validate");
    }
    return events;
  }

  private JobEvent.Submit submit(Stored stored, Fields entry) throws IOException {
    if (!entry.text("name").equals("submit")) {
      throw new FormatException("its eventlog does not begin with submit");
    }
    JsonNode json =
        Json.parse(stored.jobspec.orElseThrow(() -> new FormatException("it has no jobspec")));
    Submission submission =
        has(stored.eventlog, "clean")
            ? FluxJobspecs.read(Fields.of(json, "jobspec").node())
            : FluxJobspecs.toRun(json, reader);
    JobEvent.Submit submit = FluxEvents.submit(entry.optionalObject("context"), submission);
    byte[] secrets =
        stored.j.isEmpty() ? null : JobKeys.withSecrets(submission, stored.j.get()).secrets();
    return new JobEvent.Submit(
        submit.userid(),
        submit.urgency(),
        submit.flags(),
        submit.jobspec().withoutSimulation(),
        submit.jobName(),
        submit.arrayIndex(),
        secrets == null ? null : log.store(secrets));
  }
}
