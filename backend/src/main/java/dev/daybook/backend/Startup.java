package dev.daybook.backend;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.attached.Attached;
import dev.daybook.backend.engine.DurableLog;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Heartbeat;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.host.Machine;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.backend.mode.CloseStack;
import dev.daybook.backend.mode.Halts;
import dev.daybook.backend.mode.Mode;
import dev.daybook.backend.monitor.WebProcess;
import dev.daybook.backend.monitor.http.EventFeed;
import dev.daybook.backend.monitor.http.HttpServer;
import dev.daybook.backend.monitor.http.HttpToken;
import dev.daybook.backend.monitor.http.MonitoringRoutes;
import dev.daybook.backend.monitor.http.WebRoutes;
import dev.daybook.backend.monitor.metrics.DaemonMetrics;
import dev.daybook.backend.plugin.SitePlugins;
import dev.daybook.backend.replica.ReplicatedLog;
import dev.daybook.backend.rpc.Outages;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.SocketServer;
import dev.daybook.backend.rpc.cluster.StatusService;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.backend.standalone.Standalone;
import dev.daybook.backend.store.JournalLog;
import dev.daybook.backend.store.SecretsEraser;
import dev.daybook.backend.store.Snapshots;
import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replication.MemberDirectory;
import dev.daybook.replication.MemberFiles;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.StopRestoredQueues;
import dev.daybook.scheduler.config.AccessConfig;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.statemachine.format.IdSet;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a daemon together: recovers the journal, starts the engine, and opens the sockets. */
final class Startup {
  private static final Logger LOG = LoggerFactory.getLogger(Startup.class);
  private static final Duration EVENTS_HEARTBEAT = Duration.ofSeconds(15);

  private record Recovered(DurableLog log, Rebuild rebuild) {}

  /** An engine that has posted its restart, and whose thread has yet to start. */
  private record Assembled(Engine core, Mode.Running mode, Reloader reloader, Services services) {}

  private final long startNanos = System.nanoTime();
  private final EngineThread engine = new EngineThread();
  private final Outages outages = new Outages();
  private final long owner = ProcessUser.THIS.userid();
  private final StateDirectory dir;
  private final Daemon.Options options;
  private final CloseStack parts;

  Startup(StateDirectory dir, Daemon.Options options, CloseStack parts) {
    this.dir = dir;
    this.options = options;
    this.parts = parts;
  }

  Daemon run() throws IOException {
    Mode mode =
        options.broker() == null
            ? new Standalone(dir, options.configFile(), engine, parts)
            : new Attached(dir, options.broker(), options.configFile(), engine, parts);
    // The server listens during recovery, so that a probe can tell a recovering daemon from a dead
    // one.
    Optional<HttpServer> http =
        options.http() == null
            ? Optional.empty()
            : Optional.of(parts.keep(new HttpServer(options.http())));
    Recovered recovered = recover();
    Assembled assembled = assemble(mode.configure(recovered.rebuild.state()), recovered);
    StatusService status = new StatusService(assembled.services);
    Optional<DaemonMetrics> metrics =
        http.map(
            unused ->
                parts.keep(
                    new DaemonMetrics(
                        assembled.core, engine, outages, recovered.log.journal(), status::status)));
    startEngine(assembled);
    Router router = serve(assembled);
    awaitDurable();
    if (metrics.isPresent()) {
      metrics.get().recovered(Duration.ofNanos(System.nanoTime() - startNanos));
      http.orElseThrow()
          .serve(
              new MonitoringRoutes(
                  metrics.get()::scrape,
                  status::problems,
                  parts.keep(new EventFeed(dir, EVENTS_HEARTBEAT)),
                  parts.keep(
                      new WebRoutes(
                          new WebProcess(dir),
                          HttpToken.of(dir),
                          requireNonNull(options.http())))));
    }
    return new Daemon(parts, engine, assembled.mode, router, http.map(HttpServer::url));
  }

  private Recovered recover() throws IOException {
    Recovered recovered = options.member() == null ? recoverAlone() : takeOver(options.member());
    JournalReader.lostBeginning(dir).ifPresent(LOG::warn);
    return recovered;
  }

  private Recovered recoverAlone() throws IOException {
    if (new MemberFiles(dir).isOfAGroup()) {
      throw new IOException(
          dir.root()
              + " is a member's, and its group may have another backend; add --member or, to run alone, use daybook replica leave");
    }
    AtomicReference<Rebuild> rebuilt = new AtomicReference<>();
    Journal journal =
        parts.keep(Journal.open(dir, engine, () -> rebuilt.set(Rebuild.of(dir, Until.END))));
    journal.droppedTail().ifPresent(LOG::warn);
    return new Recovered(new JournalLog(journal), requireNonNull(rebuilt.get()));
  }

  private Recovered takeOver(Path member) throws IOException {
    DurableLog log =
        ReplicatedLog.open(
            MemberDirectory.read(member), dir, options.broker() != null, engine, outages, parts);
    return new Recovered(log, Rebuild.of(dir, Until.END));
  }

  private Assembled assemble(Mode.Configured configured, Recovered recovered) throws IOException {
    Config config = configured.config();
    Reloader reloader = takeUp(config);
    SitePlugins plugins = parts.keep(new SitePlugins(config, engine));
    reloader.add(plugins);
    DurableLog log = recovered.log;
    Clock clock = parts.keep(new Heartbeat(dir, log.journal()::checkFiles));
    Mode.Executing executing = configured.openExecutors(reloader, clock, log);
    Snapshots snapshots =
        new Snapshots(dir, log, engine, () -> reloader.get().journal(), clock, recovered.rebuild);
    ExecutorService queries =
        Executors.newFixedThreadPool(2, new DefaultThreadFactory("query", true));
    parts.onClose(queries::shutdownNow);
    Engine core =
        new Engine(
            recovered.rebuild.state(),
            config,
            new Ports(
                clock,
                log,
                executing.executor(),
                executing.scripts(),
                plugins,
                plugins,
                plugins,
                owner,
                Runtime.getRuntime().maxMemory()),
            Files.exists(dir.fromElsewhere()));
    Mode.Running mode = executing.follow(core);
    Supplier<List<String>> problems =
        () -> Stream.concat(plugins.problems().stream(), mode.problems().stream()).toList();
    return new Assembled(
        core,
        mode,
        reloader,
        new Services(engine, reloader, dir, log, outages, snapshots, problems, queries));
  }

  private Reloader takeUp(Config config) throws IOException {
    if (!config.ignored().isEmpty()) {
      LOG.info("Passing over what only Flux reads: {}", String.join(", ", config.ignored()));
    }
    requireSafeForGuests(config);
    Reloader reloader = parts.keep(new Reloader(engine, config));
    if (options.pin()) {
      Machine.THIS.pinDaemon(config.inventory());
      reloader.add(next -> keepPinned(config, next));
    }
    return reloader;
  }

  private void requireSafeForGuests(Config config) throws IOException {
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

  private void startEngine(Assembled assembled) throws IOException {
    DurableLog log = assembled.services.log();
    boolean isRestored = Files.exists(dir.restored());
    if (isRestored) {
      assembled.core.execute(new StopRestoredQueues(), new CompletableFuture<>());
    }
    engine.start(assembled.core, log);
    parts.onClose(engine::stop);
    if (Files.exists(dir.fromElsewhere())) {
      awaitDurable();
      Files.delete(dir.fromElsewhere());
    }
    if (isRestored) {
      awaitDurable();
      Files.delete(dir.restored());
      LOG.warn("No job starts: {}", StopRestoredQueues.REASON);
    }
    parts.keep(assembled.services.snapshots()).start();
    parts.keep(new SecretsEraser(dir, log, engine)).start();
  }

  private Router serve(Assembled assembled) throws IOException {
    Mode.Running mode = assembled.mode;
    Reloader reloader = assembled.reloader;
    Router router = CommonTopics.of(assembled.services, mode.taskData());
    router.add(
        "daybook.reload",
        call -> call.acknowledge(mode.reload(call.fields().bool("force", false))));
    mode.serve(assembled.services, router);
    SocketServer server =
        parts.keep(new SocketServer(dir.socket(), owner, reloader.get().access(), router));
    reloader.add(
        next -> {
          requireSafeForGuests(next);
          return () -> setAccess(server, next.access());
        });
    // Flux may have reloaded the configuration since it was read above.
    Halts.await(reloader.inTurn(() -> setAccess(server, reloader.get().access())));
    return router;
  }

  private static AccessConfig setAccess(SocketServer server, AccessConfig access) {
    try {
      server.setAccess(access);
    } catch (IOException e) {
      LOG.warn("Cannot change who may open the socket: {}", e.toString());
    }
    return access;
  }

  private void awaitDurable() throws IOException {
    Halts.await(CompletableFuture.anyOf(engine.durable(), engine.ended()));
  }
}
