package dev.daybook.backend.plugin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.scheduler.command.Report;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The jobs that wait for the priority plugin: a reference to each, and no text. */
final class PriorityRequests implements PluginRequests {
  /** The plugin may be up to two such batches of answers ahead of the engine. */
  private static final int ANSWERS_PER_BATCH = 4096;

  private final EngineThread engine;
  private final ConcurrentNavigableMap<JobId, Job> unsent = new ConcurrentSkipListMap<>();
  private final Map<JobId, Job> sent = new ConcurrentHashMap<>();

  private boolean progressed = true;
  private long quietSinceNanos;
  private long answers;
  private CompletableFuture<?> lastBatch = CompletableFuture.completedFuture(0L);
  private volatile CompletableFuture<?> batchBeforeLast = lastBatch;

  PriorityRequests(EngineThread engine) {
    this.engine = engine;
  }

  /** For the engine's thread. */
  void add(Job job) {
    unsent.put(job.id(), job);
  }

  @Override
  public @Nullable Supplier<ObjectNode> next() {
    Map.Entry<JobId, Job> oldest = unsent.pollFirstEntry();
    if (oldest == null) {
      return null;
    }
    Job job = oldest.getValue();
    sent.put(job.id(), job);
    return () ->
        Json.object()
            .put("id", job.id().value())
            .put("userid", job.userid())
            .put("urgency", job.urgency())
            .put("t_submit", job.dated(job.submitted()).seconds())
            .set("jobspec", job.jobspecJson());
  }

  @Override
  public void answer(Fields answer) {
    JobId id = JobId.fromJson(answer, "id");
    engine.report(new Report.Priority(id, answer.integer("priority", 0, JobEvent.Priority.MAX)));
    progressed |= sent.remove(id) != null;
    if (++answers % ANSWERS_PER_BATCH == 0) {
      batchBeforeLast = lastBatch;
      lastBatch = engine.durable();
    }
  }

  @Override
  public void pace() {
    CompletableFuture<?> batch = batchBeforeLast;
    if (!batch.isDone()) {
      awaitEngine(batch);
    }
  }

  @Override
  public boolean isEmpty() {
    return sent.isEmpty() && unsent.isEmpty();
  }

  /**
   * Whether the plugin has been silent too long. Time for which the engine held its answers up does
   * not count.
   */
  @Override
  public boolean isOverdue(Duration timeout) {
    if (progressed) {
      quietSinceNanos = System.nanoTime();
    }
    progressed = isEmpty() || !batchBeforeLast.isDone();
    return !progressed
        && Duration.ofNanos(System.nanoTime() - quietSinceNanos).compareTo(timeout) > 0;
  }

  @Override
  public void pluginIsDown(String problem) {
    sent.forEach(unsent::putIfAbsent);
    sent.clear();
    progressed = true;
  }

  /** A cancelled job must not pile up here, nor go on crashing a plugin that cannot digest it. */
  @Override
  public void dropObsolete() {
    // Listed before the cut is taken, so that none of them is newer than it.
    List<Job> asked = Stream.concat(sent.values().stream(), unsent.values().stream()).toList();
    if (asked.isEmpty()) {
      return;
    }
    CompletableFuture<Jobs> cut = engine.ask(view -> view.state().cutJobs());
    if (awaitEngine(cut)) {
      Jobs jobs = cut.join();
      for (Job job : asked) {
        Job now = jobs.find(job.id());
        if (now == null || now.state() != JobState.PRIORITY) {
          unsent.remove(job.id(), job);
          sent.remove(job.id(), job);
        }
      }
    }
  }

  /** False if there will be no reply. */
  private boolean awaitEngine(CompletableFuture<?> reply) {
    return CompletableFuture.anyOf(reply, engine.ended())
        .handle((unused, failure) -> failure == null && reply.isDone())
        .join();
  }
}
