package dev.daybook.backend.engine;

import dev.daybook.journal.Journal;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.Report;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.scheduler.query.Query;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.time.Duration;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one writer. It runs the engine, and any thread may hand it work. Its inbox is bounded by
 * those who fill it: each connection has a limit on requests in flight, and each job makes few
 * reports.
 */
public final class EngineThread implements Journal.Listener {
  /** How many commands the engine takes before the managers have their turn. */
  private static final int COMMANDS_PER_STEP = 512;

  /** With this many replies and effects waiting for the disk, no more work is begun. */
  private static final int MAX_WAITING = 65_536;

  /** Nothing announces a step of the wall clock, or that a full disk has room again. */
  private static final Duration LONGEST_SLEEP = Duration.ofSeconds(1);

  private final Queue<Consumer<Engine>> inbox = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private final Set<Runnable> commitListeners = new CopyOnWriteArraySet<>();
  private volatile @Nullable Thread thread;
  private volatile long committedSeq;

  public void start(Engine engine, DurableLog log) {
    Thread writer = new Thread(() -> run(engine, log), "engine");
    // Any failure here may have left memory ahead of the journal, so the daemon must not go on.
    writer.setUncaughtExceptionHandler((unused, failure) -> ended.completeExceptionally(failure));
    thread = writer;
    writer.start();
  }

  /** The future completes on the engine's thread, so what follows it must be brief or move off. */
  public <R> CompletableFuture<R> execute(Command<R> command) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    post(engine -> engine.execute(command, reply));
    return reply;
  }

  /** Completes as {@link #execute} does. The submission may share its record with others. */
  public CompletableFuture<Job> submit(Submit submission) {
    CompletableFuture<Job> reply = new CompletableFuture<>();
    post(engine -> engine.submit(submission, reply));
    return reply;
  }

  /** Completes as {@link #execute} does. */
  public <R> CompletableFuture<R> ask(Query<R> query) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    post(engine -> engine.ask(query, reply));
    return reply;
  }

  /**
   * Goes on under another configuration.
   *
   * @param then runs next, before any job is placed
   * @param onDurable runs on this thread, before any effect of the new configuration
   */
  public CompletableFuture<?> reload(
      Config next, boolean force, Consumer<Engine> then, Consumer<Config> onDurable) {
    CompletableFuture<Config> reply = new CompletableFuture<>();
    CompletableFuture<?> taken = reply.thenAccept(onDurable);
    post(
        engine -> {
          if (engine.reload(next, force, reply)) {
            then.accept(engine);
          }
        });
    return taken;
  }

  /** Completes, with the last record's number, once the commands before it are durable. */
  public CompletableFuture<Long> durable() {
    return ask(EngineView::lastSeq);
  }

  public void report(Report report) {
    post(engine -> engine.report(report));
  }

  /** Completes when the engine has been shut down, or exceptionally when it has had to halt. */
  public CompletableFuture<@Nullable Void> ended() {
    return ended;
  }

  /** Journals the shutdown as the last event, and waits for the thread to end. */
  public void stop() throws InterruptedException {
    post(
        engine -> {
          engine.shutDown();
          ended.complete(null);
        });
    Thread writer = thread;
    if (writer != null) {
      writer.join();
    }
  }

  @Override
  public void committed(long seq) {
    committedSeq = seq;
    wake();
    commitListeners.forEach(Runnable::run);
  }

  /** Has the thread look at its log again. */
  public void wake() {
    LockSupport.unpark(thread);
  }

  /**
   * Listeners for when more of the journal can be read. They run on the sync thread, so they must
   * be brief.
   */
  public Set<Runnable> commitListeners() {
    return commitListeners;
  }

  @Override
  public void failed(IOException cause) {
    halt(new IOException("the journal can take no more records: " + cause.getMessage(), cause));
  }

  /** Ends the engine, with nothing more written or answered. */
  public void halt(Throwable cause) {
    ended.completeExceptionally(cause);
    wake();
  }

  /** Runs a task on the engine's thread. No job is placed between the commands that it gives. */
  public void post(Consumer<Engine> task) {
    inbox.add(task);
    LockSupport.unpark(thread);
  }

  private void run(Engine engine, DurableLog log) {

    while (!ended.isDone()) {
      if (engine.waiting() < MAX_WAITING) {
        takeCommands(engine);
      }
      // The gate opens only here, so that a reply goes out after the step that follows its command.
      long durableSeq = committedSeq;
      long confirmed = log.confirmed();
      engine.committed(durableSeq, confirmed);
      Duration idle = idleTime(engine);
      log.flush(engine.lastTicket());
      if (durableSeq == committedSeq && confirmed == log.confirmed()) {
        LockSupport.parkNanos(idle.toNanos());
      }
    }
  }

  private Duration idleTime(Engine engine) {
    if (engine.waiting() >= MAX_WAITING) {
      return LONGEST_SLEEP;
    }
    return inbox.isEmpty()
        ? engine.idleTime().filter(due -> due.compareTo(LONGEST_SLEEP) < 0).orElse(LONGEST_SLEEP)
        : Duration.ZERO;
  }

  private void takeCommands(Engine engine) {
    for (int taken = 0; taken < COMMANDS_PER_STEP && !inbox.isEmpty(); taken++) {
      inbox.remove().accept(engine);
      if (ended.isDone()) {
        return;
      }
    }
    engine.step();
  }
}
