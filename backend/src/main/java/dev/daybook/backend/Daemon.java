package dev.daybook.backend;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Heartbeat;
import dev.daybook.backend.engine.JobScripts;
import dev.daybook.backend.engine.JournalLog;
import dev.daybook.backend.engine.LocalExecutor;
import dev.daybook.backend.engine.Snapshots;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.http.EventFeed;
import dev.daybook.backend.http.HttpServer;
import dev.daybook.backend.http.Monitored;
import dev.daybook.backend.metrics.DaemonMetrics;
import dev.daybook.backend.plugin.SitePlugins;
import dev.daybook.backend.process.Machine;
import dev.daybook.backend.server.Router;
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
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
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

  private static final Duration EVENTS_HEARTBEAT = Duration.ofSeconds(15);

  private final long startNanos = System.nanoTime();
  private final EngineThread engine = new EngineThread();

  /** What has been opened, the latest first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private @Nullable HttpServer http;
  private Router router = new Router();

  private Daemon() {}

  /** Returns once it serves and the events of its restart are durable. */
  public static Daemon start(StateDirectory dir, @Nullable Path configFile) throws IOException {
    return start(dir, configFile, false, null);
  }

  /**
   * The same, with the options of {@code serve}.
   *
   * @param pin confine the whole process to this host's system cores
   * @param http where to serve monitoring, if anywhere
   */
  public static Daemon start(
      StateDirectory dir, @Nullable Path configFile, boolean pin, @Nullable InetSocketAddress http)
      throws IOException {
    SocketServer.checkPath(dir.socket());
    Config given = configFile == null ? null : ConfigFile.read(configFile);
    Daemon daemon = new Daemon();
    try {
      daemon.http = http == null ? null : daemon.keep(new HttpServer(http));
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
    if (config.access().allowsGuests()) {
      dir.requireClosedToOthers();
    }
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
    ExecutorService queries =
        Executors.newFixedThreadPool(2, new DefaultThreadFactory("query", true));
    parts.push(queries::shutdownNow);
    serve(
        new Engine(state, config, ports),
        state,
        new Services(engine, config, dir, journal, snapshots, plugins, queries),
        owner);
  }

  private void serve(Engine core, State state, Services services, long owner) throws IOException {
    DaemonMetrics metrics =
        http == null
            ? null
            : keep(new DaemonMetrics(core, state, engine, services.journal(), services::status));
    engine.start(core, services.journal());
    parts.push(engine::stop);
    keep(services.snapshots()).start();
    router = services.router();
    keep(new SocketServer(services.dir().socket(), owner, services.config().access(), router));
    await(
        CompletableFuture.anyOf(
            engine.execute(context -> context.ledger().lastSeq()), engine.ended()));
    if (http != null && metrics != null) {
      metrics.recovered(Duration.ofNanos(System.nanoTime() - startNanos));
      http.serve(
          new Monitored(
              metrics::scrape,
              () ->
                  services
                      .status()
                      .thenApply(
                          status ->
                              status.path("problems").valueStream().map(JsonNode::asText).toList()),
              keep(new EventFeed(services.dir(), EVENTS_HEARTBEAT))));
    }
  }

  /** What its socket serves. */
  public Set<String> topics() {
    return router.topics();
  }

  /** Where monitoring is served, if it is. */
  public Optional<String> url() {
    return Optional.ofNullable(http).map(HttpServer::url);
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
