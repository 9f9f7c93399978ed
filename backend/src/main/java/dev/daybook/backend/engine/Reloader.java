package dev.daybook.backend.engine;

import dev.daybook.protocol.FutureFailures;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Rejection;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the configuration in force, and replaces it, one reload at a time. */
public final class Reloader implements Supplier<Config>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  /** A part of the daemon, outside the engine, that depends on the configuration. */
  @FunctionalInterface
  public interface Dependent {
    /**
     * Does what may block or fail, changing nothing. It returns the rest, which runs on the
     * engine's thread if the configuration is taken.
     */
    Runnable prepare(Config next) throws IOException;
  }

  private final EngineThread engine;
  private final List<Dependent> dependents = new CopyOnWriteArrayList<>();
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("reload", true));
  private volatile Config current;

  public Reloader(EngineThread engine, Config first) {
    this.engine = engine;
    this.current = first;
  }

  @Override
  public Config get() {
    return current;
  }

  public void add(Dependent dependent) {
    dependents.add(dependent);
  }

  /** Runs work that reads a configuration and calls {@link #apply}, after any that came before. */
  public <R> CompletableFuture<R> inTurn(Callable<R> work) {
    CompletableFuture<R> result = new CompletableFuture<>();
    thread.execute(
        () -> {
          try {
            result.complete(work.call());
          } catch (Exception e) {
            Throwable cause = FutureFailures.causeOf(e);
            LOG.warn("The configuration stays as it was: {}", cause.getMessage());
            result.completeExceptionally(
                cause instanceof IOException
                    ? Rejection.invalid(String.valueOf(cause.getMessage()))
                    : cause);
          }
        });
    return result;
  }

  /**
   * Returns once the configuration is journaled and in force. Only within {@link #inTurn}.
   *
   * @param then runs in the engine before any job is placed under it
   */
  public Config apply(Config next, boolean force, Consumer<Engine> then) throws IOException {
    List<Runnable> changes = new ArrayList<>();
    for (Dependent dependent : dependents) {
      changes.add(dependent.prepare(next));
    }
    engine
        .reload(
            next,
            force,
            then,
            taken -> {
              current = taken;
              changes.forEach(Runnable::run);
            })
        .join();
    LOG.info("Reloaded the configuration");
    return next;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
