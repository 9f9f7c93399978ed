package dev.daybook.backend.attached.kvs;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.journal.StateDirectory;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.scheduler.core.EventSource;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobMachine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies each job's events to the KVS once they are durable here. One commit is in flight at a
 * time, and takes all that gathered meanwhile. A job that changes again before its turn takes no
 * more room, so the backlog is bounded by the number of jobs.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed commit is tried again.
public final class KvsMirror {
  private static final Logger LOG = LoggerFactory.getLogger(KvsMirror.class);

  /** Holds the number of a record: the KVS has all that happened up to it. */
  static final String MARK = "daybook.seq";

  private static final int JOBS_PER_COMMIT = 256;
  private static final long BYTES_PER_COMMIT = 1 << 20;
  private static final Duration RETRY = Duration.ofSeconds(1);

  /**
   * A commit costs the KVS far more than an event does, so changes that nobody waits for gather
   * this long, as they do in Flux's own job manager.
   */
  private static final Duration GATHER = Duration.ofMillis(10);

  private final Kvs kvs;
  private final JobKeys keys;
  private final ScheduledExecutorService thread;

  /** How many events the KVS has of each active job, where that is known. */
  private final Map<JobId, Integer> stored = new HashMap<>();

  private final KvsBacklog backlog = new KvsBacklog();
  private final Set<JobId> purged = new LinkedHashSet<>();
  private CompletableFuture<@Nullable Void> caughtUp = new CompletableFuture<>();
  private boolean busy = true;
  private boolean isGathering;
  private long seq;
  private JobId lastId = new JobId(0);
  private @Nullable ArrayNode queues;
  private boolean checkpointIsDue;
  private volatile @Nullable String problem;

  /** The mirror keeps its state on the given thread, and its futures complete there. */
  public KvsMirror(
      Kvs kvs,
      StateDirectory dir,
      ScheduledExecutorService thread,
      Supplier<Optional<JsonNode>> scheduling) {
    this.kvs = kvs;
    this.keys = new JobKeys(dir, scheduling);
    this.thread = thread;
  }

  /** A follower that passes each event to the mirror once it is durable. */
  public Follower follower(EventSource events) {
    return new Follower() {
      private List<Runnable> changes = new ArrayList<>();
      private long record = -1;

      @Override
      public void onJob(Job before, Job after, JobEvent event) {
        if (JobMachine.isLogged(before, event) || event.type() == JobEventType.PURGE) {
          add(() -> changed(after, event));
        }
      }

      @Override
      public void onCluster(ClusterEvent event) {
        if (event instanceof ClusterEvent.QueueChange || event instanceof ClusterEvent.Configure) {
          ArrayNode now = JobManagerCheckpoint.queuesOf(events.state());
          add(
              () -> {
                queues = now;
                checkpointIsDue = true;
              });
        }
      }

      /** A record's changes are taken together, so that the mark can stand for the whole of it. */
      private void add(Runnable change) {
        if (record != events.lastSeq() + 1) {
          long number = events.lastSeq() + 1;
          List<Runnable> all = new ArrayList<>();
          record = number;
          changes = all;
          events.afterCommit(() -> thread.execute(() -> take(all, number)));
        }
        changes.add(change);
      }
    };
  }

  private void take(List<Runnable> changes, long record) {
    changes.forEach(Runnable::run);
    seq = record;
    commitLater();
  }

  private void changed(Job job, JobEvent event) {
    lastId = Collections.max(List.of(lastId, job.id()));
    if (event.type() == JobEventType.PURGE) {
      purged.add(job.id());
      // Flux finds the last id from its jobs, or from the checkpoint once they are gone.
      checkpointIsDue = true;
      backlog.remove(job.id());
    } else {
      if (event.type() == JobEventType.SUBMIT) {
        // A requeued job did not come through job-ingest, which writes J.
        stored.put(job.id(), job.id().isSpare() ? JobKeys.NOTHING : 0);
      }
      backlog.add(job);
    }
  }

  /** Begins to write, with what the last daemon may have left undone. On its thread. */
  public void begin(PendingKvsWrites arrears, JobId lastIdOfFlux) {
    lastId = Collections.max(List.of(lastId, arrears.lastId(), lastIdOfFlux));
    queues = queues == null ? arrears.queues() : queues;
    checkpointIsDue = true;
    arrears.jobs().forEach(backlog::add);
    purged.addAll(arrears.purged());
    seq = Math.max(seq, arrears.seq());
    commit();
  }

  /** Completes once the KVS has this much of a job, which must be durable. On its thread. */
  public CompletableFuture<?> write(Job job) {
    CompletableFuture<?> written = backlog.await(job);
    commitSoon();
    return written;
  }

  /** Takes it that the KVS has all of these jobs' events so far. Before {@link #begin}. */
  public void assumeStored(Stream<Job> jobs) {
    Map<JobId, Integer> counts =
        jobs.collect(Collectors.toMap(Job::id, job -> job.datedEventlog().size()));
    thread.execute(() -> stored.putAll(counts));
  }

  /** Completes when nothing is left to write. On its thread. */
  public CompletableFuture<@Nullable Void> flush() {
    commitSoon();
    return caughtUp.copy();
  }

  /** Why it is behind, if it cannot write. Any thread. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  private void commitLater() {
    if (!isGathering) {
      isGathering = true;
      thread.schedule(
          () -> {
            isGathering = false;
            commitSoon();
          },
          GATHER.toNanos(),
          TimeUnit.NANOSECONDS);
    }
  }

  private void commitSoon() {
    if (!busy) {
      busy = true;
      thread.execute(this::commit);
    }
  }

  private void commit() {
    if (backlog.isEmpty() && purged.isEmpty() && !checkpointIsDue) {
      busy = false;
      CompletableFuture<@Nullable Void> done = caughtUp;
      caughtUp = new CompletableFuture<>();
      done.complete(null);
      return;
    }
    List<KvsBacklog.Entry> batch = backlog.take(JOBS_PER_COMMIT);
    CompletableFuture.allOf(
            batch.stream().map(entry -> learnStored(entry.job())).toArray(CompletableFuture[]::new))
        .thenComposeAsync(unused -> send(batch), thread)
        .whenCompleteAsync(
            (unused, failure) -> {
              if (failure == null) {
                problem = null;
                batch.forEach(this::landed);
                if (isGathering && !backlog.isAwaited()) {
                  busy = false;
                } else {
                  commit();
                }
              } else {
                retry(batch, failure);
              }
            },
            thread);
  }

  private CompletableFuture<?> learnStored(Job job) {
    return stored.containsKey(job.id())
        ? CompletableFuture.completedFuture(null)
        : kvs.lookup(JobKeys.eventlogKey(job.id()))
            .thenAcceptAsync(
                text ->
                    stored.put(
                        job.id(),
                        text.map(log -> JobKeys.eventsIn(log, job)).orElse(JobKeys.NOTHING)),
                thread);
  }

  /** Commits as much of a batch as one message should hold, and leaves just that in it. */
  private CompletableFuture<?> send(List<KvsBacklog.Entry> batch) {
    Kvs.Changes changes = new Kvs.Changes();
    int taken = 0;
    while (taken < batch.size() && changes.bytes() < BYTES_PER_COMMIT) {
      Job job = batch.get(taken++).job();
      stored.put(job.id(), keys.write(job, requireNonNull(stored.get(job.id())), changes));
    }
    List<KvsBacklog.Entry> rest = batch.subList(taken, batch.size());
    rest.forEach(backlog::putBack);
    rest.clear();
    List<JobId> removed = purged.stream().limit(JOBS_PER_COMMIT).toList();
    for (JobId id : removed) {
      changes.remove(Kvs.directoryOf(id));
      stored.remove(id);
      backlog.remove(id);
    }
    if (!removed.isEmpty()) {
      // Before the mark moves on, so that a crash can only repeat it.
      ArrayNode ids = Json.array().addAll(removed.stream().map(JobId::toJson).toList());
      kvs.broker().publish("job-purge-inactive", false, Json.object().set("jobs", ids));
    }
    if (checkpointIsDue) {
      changes.put(
          JobManagerCheckpoint.KEY, JobManagerCheckpoint.text(lastId, requireNonNull(queues)));
      checkpointIsDue = false;
    }
    if (backlog.isEmpty() && removed.size() == purged.size()) {
      changes.put(MARK, Long.toString(seq));
    }
    return changes.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : kvs.commit(changes).thenRunAsync(() -> removed.forEach(purged::remove), thread);
  }

  private void landed(KvsBacklog.Entry entry) {
    if (!entry.job().state().isActive()) {
      stored.remove(entry.job().id());
    }
    entry.complete();
  }

  /** Whether a failed commit took effect is not known, so its jobs are looked up again. */
  private void retry(List<KvsBacklog.Entry> batch, Throwable failure) {
    if (problem == null) {
      LOG.warn(
          "Cannot write to Flux's KVS, and will keep trying: {}",
          FutureFailures.messageOf(failure));
    }
    problem =
        "Flux's KVS cannot be written, so no job starts: " + FutureFailures.messageOf(failure);
    checkpointIsDue = true;
    for (KvsBacklog.Entry entry : batch) {
      stored.remove(entry.job().id());
      backlog.putBack(entry);
    }
    thread.schedule(this::commit, RETRY.toNanos(), TimeUnit.NANOSECONDS);
  }
}
