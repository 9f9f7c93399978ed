package dev.daybook.backend.store;

import dev.daybook.backend.engine.DurableLog;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.journal.BlobEraser;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.StateView;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Erases jobs' environments and files once the last job that refers to them is purged. It has a
 * thread of its own.
 */
public final class SecretsEraser implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SecretsEraser.class);
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(250);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(1);

  /** A round looks at every job, so the pause after it is so many times as long as it took. */
  private static final int REST_FACTOR = 50;

  private record Round(Jobs jobs, long boundary, long purged) {}

  private final DurableLog log;
  private final EngineThread engine;
  private final BlobEraser blobs;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("eraser", true));

  /** Neither is known at first, so a start finishes what a crash interrupted. */
  private long seenSeq = -1;

  private long seenPurged = -1;

  public SecretsEraser(StateDirectory dir, DurableLog log, EngineThread engine) {
    this.log = log;
    this.engine = engine;
    this.blobs = new BlobEraser(dir);
  }

  public void start() {
    thread.execute(this::look);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A look reports its own failures.
  private void look() {
    Duration pause;
    try {
      pause = Collections.max(List.of(SHORTEST_PAUSE, eraseIfDue().multipliedBy(REST_FACTOR)));
    } catch (IOException | ExecutionException | InterruptedException e) {
      pause = PAUSE_AFTER_FAILURE;
      if (!thread.isShutdown()) {
        LOG.warn(
            "Purged jobs' environments were not erased; trying again in a minute: {}",
            e.getMessage());
      }
    }
    if (!thread.isShutdown()) {
      thread.schedule(this::look, pause.toNanos(), TimeUnit.NANOSECONDS);
    }
  }

  /** Returns how long that took. An idle engine is not woken to be asked. */
  private Duration eraseIfDue() throws IOException, ExecutionException, InterruptedException {
    long seq = log.lastSeq();
    // The answer comes through the gate, so no crash can bring back a job that it lacks.
    Optional<Round> round =
        seq == seenSeq ? Optional.empty() : engine.ask(view -> begin(view.state())).get();
    long began = System.nanoTime();
    if (round.isPresent()) {
      blobs.eraseAllBut(StoredSecrets.blobsOf(round.get().jobs), round.get().boundary);
      seenPurged = round.get().purged;
    }
    seenSeq = seq;
    return Duration.ofNanos(System.nanoTime() - began);
  }

  private Optional<Round> begin(StateView state) {
    return state.purged() == seenPurged
        ? Optional.empty()
        : Optional.of(new Round(state.cutJobs(), log.closeBlobsToSharing(), state.purged()));
  }

  @Override
  public void close() throws InterruptedException {
    thread.shutdownNow();
    thread.awaitTermination(30, TimeUnit.SECONDS);
  }
}
