package dev.daybook.backend.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.daybook.backend.engine.DurableLog;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.journal.Journal;
import dev.daybook.journal.Retention;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.usage.UsageSummaries;
import dev.daybook.scheduler.config.JournalConfig;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.StateCodec;
import dev.daybook.statemachine.state.StateCut;
import dev.daybook.statemachine.state.StateView;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes snapshots and applies retention, on a thread of its own. The engine only gives it a cut,
 * which comes through the gate and so is durable. Any thread may call it.
 */
public final class Snapshots implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);
  private static final Duration LOOK_EVERY = Duration.ofMillis(250);

  /** Between rounds of retention with no new snapshot, and before a failed one is tried again. */
  private static final Duration PAUSE = Duration.ofMinutes(1);

  /** A snapshot must leave this much of the disk to the journal. */
  static final long HEADROOM_BYTES = 64 << 20;

  /** A snapshot that was asked for. Its digest is {@link StateCodec#digest}. */
  public record Taken(Snapshot snapshot, long bytes, String digest) {}

  private record Point(StateCut cut, long seq, long appendedBytes, long events) {}

  private record Size(long events, int jobs) {}

  private final StateDirectory dir;
  private final DurableLog log;
  private final Journal journal;
  private final EngineThread engine;
  private final Clock clock;
  private final Supplier<JournalConfig> config;
  private final SnapshotSchedule schedule;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("snapshots", true));

  private volatile @Nullable Snapshot latest;
  private @Nullable CompletableFuture<Taken> requested;
  private long countedAtSeq;
  private long retryAtMicros;
  private long retainAtMicros;

  /** Call it before the engine takes over the rebuilt state. */
  public Snapshots(
      StateDirectory dir,
      DurableLog log,
      EngineThread engine,
      Supplier<JournalConfig> config,
      Clock clock,
      Rebuild rebuilt)
      throws IOException {
    this.dir = dir;
    this.log = log;
    this.journal = log.journal();
    this.engine = engine;
    this.clock = clock;
    this.config = config;
    latest = rebuilt.snapshot();
    schedule = SnapshotSchedule.after(rebuilt, config, clock.wall());
    retryAtMicros = clock.monotonicMicros();
    retainAtMicros = retryAtMicros;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A look reports its own failures.
  public void start() {
    thread.scheduleWithFixedDelay(this::look, 0, LOOK_EVERY.toMillis(), MILLISECONDS);
  }

  /** The one that a restart would begin from. */
  public Optional<Snapshot> latest() {
    return Optional.ofNullable(latest);
  }

  /** Takes one now. Requests that wait together share it. */
  public synchronized CompletableFuture<Taken> take() {
    CompletableFuture<Taken> reply = requested;
    if (reply == null) {
      CompletableFuture<Taken> fresh = new CompletableFuture<>();
      thread.execute(() -> answer(fresh));
      requested = fresh;
      return fresh;
    }
    return reply;
  }

  private void answer(CompletableFuture<Taken> reply) {
    synchronized (this) {
      requested = null;
    }
    try {
      Point point = cut();
      Snapshot snapshot = write(point);
      Taken taken =
          new Taken(snapshot, Files.size(snapshot.file()), StateCodec.digest(point.cut()));
      retain();
      reply.complete(taken);
    } catch (ExecutionException e) {
      reply.completeExceptionally(e.getCause());
    } catch (IOException | InterruptedException | RuntimeException e) {
      reply.completeExceptionally(e);
    }
  }

  private void look() {
    try {
      if (clock.monotonicMicros() >= retryAtMicros
          && (schedule.isDue(journal.appendedBytes(), clock.wall()) || isDueByEvents())) {
        write(cut());
        retain();
      }
    } catch (IOException | ExecutionException | InterruptedException | RuntimeException e) {
      retryAtMicros = afterPause();
      countedAtSeq = 0;
      warn("No snapshot was taken", e);
    }
    if (clock.monotonicMicros() >= retainAtMicros) {
      retain();
    }
  }

  /** An idle engine is not woken to be asked. */
  private boolean isDueByEvents() throws ExecutionException, InterruptedException {
    if (journal.lastSeq() == countedAtSeq) {
      return false;
    }
    countedAtSeq = journal.lastSeq();
    Size size =
        engine
            .ask(view -> new Size(view.state().eventsApplied(), view.state().jobs().size()))
            .get();
    return schedule.isDueByEvents(size.events(), size.jobs());
  }

  private Point cut() throws IOException, ExecutionException, InterruptedException {
    long needed = schedule.expectedBytes(journal.appendedBytes()) + HEADROOM_BYTES;
    if (journal.freeBytes() < needed) {
      throw shortDisk(needed + " bytes must be free");
    }
    journal.prepareRoll();
    return engine.ask(view -> cutOnEngine(view.state())).get();
  }

  private Point cutOnEngine(StateView state) {
    Optional<String> shortage = log.shortage();
    if (shortage.isPresent()) {
      throw shortDisk(shortage.get());
    }
    log.roll();
    return new Point(state.cut(), log.lastSeq(), journal.appendedBytes(), state.eventsApplied());
  }

  private static Rejection shortDisk(String cause) {
    return new Rejection(
        Rejection.Kind.NO_SPACE, "the disk is too full for a snapshot (" + cause + "); free some");
  }

  private Snapshot write(Point point) throws IOException {
    Snapshot snapshot = write(dir, point.seq(), point.cut());
    schedule.taken(
        point.appendedBytes(), point.events(), Files.size(snapshot.file()), clock.wall());
    latest = snapshot;
    return snapshot;
  }

  static Snapshot write(StateDirectory dir, long seq, StateCut cut) throws IOException {
    return Snapshot.write(
        dir,
        seq,
        cut.clock().toWall(cut.time()).micros(),
        chunks -> StateCodec.write(cut, chunks::accept));
  }

  static Retention retention(StateDirectory dir, Journal journal, JournalConfig limits) {
    return new Retention(
        dir,
        journal,
        limits.retentionAge(),
        limits.retentionBytes(),
        seq -> UsageSummaries.write(dir, seq, LOG::warn));
  }

  private void retain() {
    retainAtMicros = afterPause();
    try {
      JournalConfig limits = config.get();
      Timestamp old = engine.ask(view -> view.oldDate(limits.retentionAge())).get();
      retention(dir, journal, limits).apply(clock.wall().micros(), old.micros());
    } catch (IOException | ExecutionException | InterruptedException | RuntimeException e) {
      warn("Old history was not removed", e);
    }
  }

  private long afterPause() {
    return clock.monotonicMicros() + PAUSE.toNanos() / 1000;
  }

  private void warn(String outcome, Exception cause) {
    if (!thread.isShutdown()) {
      LOG.warn("{}; trying again in a minute: {}", outcome, cause.getMessage());
    }
  }

  /** Abandons a snapshot that is being written. */
  @Override
  public void close() {
    thread.shutdownNow();
    try {
      thread.awaitTermination(30, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
