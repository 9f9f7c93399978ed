package dev.daybook.backend;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Heartbeat;
import dev.daybook.backend.engine.JobScripts;
import dev.daybook.backend.engine.JournalLog;
import dev.daybook.backend.engine.LocalExecutor;
import dev.daybook.backend.engine.Snapshots;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.plugin.SitePlugins;
import dev.daybook.backend.process.Machine;
import dev.daybook.backend.server.SocketServer;
import dev.daybook.backend.service.Services;
import dev.daybook.journal.Journal;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running backend. Closing it leaves the jobs running, for the next one to find. */
public final class Daemon implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

  private final EngineThread engine = new EngineThread();

  /** What has been opened, the latest first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private Daemon() {}

  /** Returns once it serves and the events of its restart are durable. */
  public static Daemon start(StateDirectory dir, @Nullable Path configFile) throws IOException {
    return start(dir, configFile, false);
  }

  /** With {@code pin}, the whole process is confined to this host's system cores. */
  public static Daemon start(StateDirectory dir, @Nullable Path configFile, boolean pin)
      throws IOException {
    SocketServer.checkPath(dir.socket());
    Config given = configFile == null ? null : ConfigFile.read(configFile);
    Daemon daemon = new Daemon();
    try {
      daemon.open(dir, given, pin);
      return daemon;
    } catch (IOException | RuntimeException e) {
      daemon.close();
      throw e;
    }
  }

  private void open(StateDirectory dir, @Nullable Config given, boolean pin) throws IOException {
    AtomicReference<Rebuild> rebuilt = new AtomicReference<>();
    Journal journal =
        keep(Journal.open(dir, engine, () -> rebuilt.set(Rebuild.of(dir, Until.END))));
    journal.droppedTail().ifPresent(LOG::warn);
    Rebuild rebuild = requireNonNull(rebuilt.get());
    State state = rebuild.state();
    Config config = given != null ? ConfigFile.checked(given, state) : ConfigFile.journaled(state);
    if (pin) {
      Machine.THIS.pinDaemon(config.inventory());
    }
    if (config.inventory().hosts().size() > 1) {
      LOG.info(
          "{} hosts are configured, but every task runs on this one",
          config.inventory().hosts().size());
    }

    long owner = ThisHost.userid();
    JobScripts scripts = keep(new JobScripts(dir, config.dispatch(), engine::report));
    LocalExecutor executor = keep(new LocalExecutor(dir, scripts, engine::report));
    executor.forgetPurged(state);
    SitePlugins plugins = keep(new SitePlugins(config, engine, scripts));
    Ports ports =
        new Ports(
            new SystemClock(keep(new Heartbeat(dir)).previous()),
            new JournalLog(journal),
            executor,
            plugins,
            owner);
    Snapshots snapshots =
        new Snapshots(dir, journal, engine, config.journal(), ports.clock(), rebuild);
    engine.start(new Engine(state, config, ports), journal);
    parts.push(engine::stop);
    keep(snapshots).start();

    ExecutorService queries =
        Executors.newFixedThreadPool(
            2, new io.netty.util.concurrent.DefaultThreadFactory("query", true));
    parts.push(queries::shutdownNow);
    keep(
        new SocketServer(
            dir.socket(),
            owner,
            new Services(engine, config, dir, journal, snapshots, plugins, queries).router()));
    await(
        CompletableFuture.anyOf(
            engine.execute(context -> context.ledger().lastSeq()), engine.ended()));
  }

  private <T extends AutoCloseable> T keep(T part) {
    parts.push(part);
    return part;
  }

  /** Returns when another thread closes it, and throws if it has had to halt. */
  public void awaitEnd() throws IOException {
    await(engine.ended());
  }

  private static void await(CompletableFuture<?> future) throws IOException {
    try {
      future.join();
    } catch (CompletionException e) {
      throw new IOException("halted, with nothing acknowledged lost: " + e.getCause(), e);
    }
  }

  @Override
  public synchronized void close() {
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("Could not stop cleanly: {}", e.toString());
      }
    }
  }
}
