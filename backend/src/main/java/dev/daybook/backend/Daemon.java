package dev.daybook.backend;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.cluster.StatusService;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Heartbeat;
import dev.daybook.backend.engine.JournalLog;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.http.EventFeed;
import dev.daybook.backend.http.HttpServer;
import dev.daybook.backend.http.Monitored;
import dev.daybook.backend.metrics.DaemonMetrics;
import dev.daybook.backend.plugin.SitePlugins;
import dev.daybook.backend.process.Identity;
import dev.daybook.backend.process.Machine;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.server.SocketServer;
import dev.daybook.backend.service.Allowances;
import dev.daybook.backend.service.Services;
import dev.daybook.backend.snapshot.SecretsEraser;
import dev.daybook.backend.snapshot.Snapshots;
import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.StopRestoredQueues;
import dev.daybook.scheduler.config.AccessConfig;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.state.State;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running backend. Closing it leaves the jobs running, for the next one to find. */
public final class Daemon implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
  private static final Duration EVENTS_HEARTBEAT = Duration.ofSeconds(15);

  private final long startNanos = System.nanoTime();
  private final EngineThread engine = new EngineThread();
  private final Parts parts = new Parts();
  private final Mode mode;
  private @Nullable HttpServer http;
  private final CompletableFuture<Reloader> serving = new CompletableFuture<>();
  private Router router = new Router();

  /**
   * The options of {@code serve}.
   *
   * @param pin confine the whole process to this host's system cores
   * @param http where to serve monitoring, if anywhere
   * @param broker the socket of the Flux broker to attach to, if any
   */
  public record Options(
      @Nullable Path configFile,
      boolean pin,
      @Nullable InetSocketAddress http,
      @Nullable Path broker) {}

  private Daemon(StateDirectory dir, Options options) throws IOException {
    mode =
        options.broker() == null
            ? new Standalone(dir, options.configFile(), engine, parts)
            : new Attached(dir, options.broker(), options.configFile(), engine, parts);
  }

  /** Returns once it serves and the events of its restart are durable. */
  public static Daemon start(StateDirectory dir, Options options) throws IOException {
    SocketServer.checkPath(dir.socket());
    Daemon daemon = new Daemon(dir, options);
    try {
      daemon.open(dir, options);
      return daemon;
    } catch (IOException | RuntimeException e) {
      daemon.close();
      throw e;
    }
  }

  private void open(StateDirectory dir, Options options) throws IOException {
    http = options.http() == null ? null : parts.keep(new HttpServer(options.http()));
    AtomicReference<Rebuild> rebuilt = new AtomicReference<>();
    Journal journal =
        parts.keep(Journal.open(dir, engine, () -> rebuilt.set(Rebuild.of(dir, Until.END))));
    journal.droppedTail().ifPresent(LOG::warn);
    JournalReader.lostBeginning(dir).ifPresent(LOG::warn);
    Rebuild rebuild = requireNonNull(rebuilt.get());
    State state = rebuild.state();
    Config config = mode.configure(state);
    if (!config.ignored().isEmpty()) {
      LOG.info("Passing over what only Flux reads: {}", String.join(", ", config.ignored()));
    }
    requireSafeForGuests(dir, config);
    if (options.pin()) {
      Machine.THIS.pinDaemon(config.inventory());
    }
    long owner = Identity.THIS.userid();
    Reloader reloader = parts.keep(new Reloader(engine, config));
    SitePlugins plugins = parts.keep(new SitePlugins(config, engine, mode.scripts(reloader)));
    reloader.add(plugins);
    if (options.pin()) {
      reloader.add(next -> keepPinned(config, next));
    }
    Clock clock = parts.keep(new Heartbeat(dir, journal::checkFiles));
    JournalLog log = new JournalLog(journal);
    mode.catchUp(state, config, clock, log);
    Ports ports = new Ports(clock, log, mode.executor(state), plugins, owner);
    Snapshots snapshots =
        new Snapshots(dir, journal, engine, () -> reloader.get().journal(), clock, rebuild);
    ExecutorService queries =
        Executors.newFixedThreadPool(2, new DefaultThreadFactory("query", true));
    parts.onClose(queries::shutdownNow);
    Supplier<List<String>> problems =
        () -> Stream.concat(plugins.problems().stream(), mode.problems().stream()).toList();
    serve(
        new Engine(state, config, ports),
        state,
        new Services(
            engine,
            reloader,
            dir,
            journal,
            snapshots,
            new Allowances(Runtime.getRuntime().maxMemory()),
            problems,
            queries),
        reloader,
        owner);
  }

  private static void requireSafeForGuests(StateDirectory dir, Config config) throws IOException {
    if (config.access().allowsGuests()) {
      dir.requireClosedToOthers();
    }
  }

  private static Runnable keepPinned(Config first, Config next) throws IOException {
    if (!systemCores(first).equals(systemCores(next))) {
      throw new IOException(
          "resource.config: the backend is pinned to its system-cores, so changing them takes a restart");
    }
    return () -> {};
  }

  private static Set<IdSet> systemCores(Config config) {
    return config.inventory().hosts().stream()
        .map(host -> host.traits().systemCores())
        .collect(Collectors.toSet());
  }

  private void serve(Engine core, State state, Services services, Reloader reloader, long owner)
      throws IOException {
    StatusService status = new StatusService(services);
    DaemonMetrics metrics =
        http == null
            ? null
            : parts.keep(
                new DaemonMetrics(core, state, engine, services.journal(), status::status));
    mode.follow(core, reloader);
    boolean isRestored = Files.exists(services.dir().restored());
    if (isRestored) {
      core.execute(new StopRestoredQueues(), new CompletableFuture<>());
    }
    engine.start(core, services.journal());
    parts.onClose(engine::stop);
    if (isRestored) {
      await(CompletableFuture.anyOf(engine.durable(), engine.ended()));
      Files.delete(services.dir().restored());
      LOG.warn("No job starts: {}", StopRestoredQueues.REASON);
    }
    parts.keep(services.snapshots()).start();
    parts.keep(new SecretsEraser(services.dir(), services.journal(), engine)).start();
    router = Topics.of(services);
    router.add(
        "daybook.reload", call -> call.acknowledge(reload(call.fields().bool("force", false))));
    mode.serve(services, router);
    listen(services.dir(), reloader, owner);
    serving.complete(reloader);
    await(CompletableFuture.anyOf(engine.durable(), engine.ended()));
    if (http != null && metrics != null) {
      metrics.recovered(Duration.ofNanos(System.nanoTime() - startNanos));
      http.serve(
          new Monitored(
              metrics::scrape,
              status::problems,
              parts.keep(new EventFeed(services.dir(), EVENTS_HEARTBEAT))));
    }
  }

  private void listen(StateDirectory dir, Reloader reloader, long owner) throws IOException {
    SocketServer server =
        parts.keep(new SocketServer(dir.socket(), owner, reloader.get().access(), router));
    reloader.add(
        next -> {
          requireSafeForGuests(dir, next);
          return () -> setAccess(server, next.access());
        });
    // Flux may have reloaded the configuration since it was read above.
    await(reloader.inTurn(() -> setAccess(server, reloader.get().access())));
  }

  private static AccessConfig setAccess(SocketServer server, AccessConfig access) {
    try {
      server.setAccess(access);
    } catch (IOException e) {
      LOG.warn("Cannot change who may open the socket: {}", e.toString());
    }
    return access;
  }

  /** Reads the configuration again. A refusal is logged too. Any thread may call it. */
  public CompletableFuture<?> reload(boolean force) {
    return serving.thenCompose(reloader -> mode.reload(reloader, force));
  }

  /** What its socket serves. */
  Set<String> topics() {
    return router.topics();
  }

  /** Where monitoring is served, if it is. */
  public Optional<String> url() {
    return Optional.ofNullable(http).map(HttpServer::url);
  }

  /**
   * Returns when another thread closes it, or when the Flux instance shuts down. It throws if it
   * has had to halt.
   */
  public void awaitEnd() throws IOException {
    await(CompletableFuture.anyOf(engine.ended(), mode.ended()));
  }

  private static void await(CompletableFuture<?> future) throws IOException {
    try {
      future.join();
    } catch (CompletionException e) {
      Throwable cause =
          e.getCause() instanceof UncheckedIOException unchecked
              ? unchecked.getCause()
              : e.getCause();
      throw new IOException(
          "halted: " + (cause instanceof IOException ? cause.getMessage() : cause), e);
    }
  }

  @Override
  public void close() {
    parts.close();
  }
}
