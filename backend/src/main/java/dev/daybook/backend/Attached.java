package dev.daybook.backend;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.attach.BrokerRun;
import dev.daybook.backend.attach.FluxInstance;
import dev.daybook.backend.attach.Forwarding;
import dev.daybook.backend.attach.IntakeService;
import dev.daybook.backend.attach.JobListModule;
import dev.daybook.backend.attach.JobtapService;
import dev.daybook.backend.attach.ReloadModule;
import dev.daybook.backend.attach.SiteConfiguration;
import dev.daybook.backend.broker.Broker;
import dev.daybook.backend.broker.BrokerLink;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.JournalLog;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.exec.FluxExecutor;
import dev.daybook.backend.inventory.FluxResources;
import dev.daybook.backend.kvs.Arrears;
import dev.daybook.backend.kvs.Checkpoint;
import dev.daybook.backend.kvs.Kvs;
import dev.daybook.backend.kvs.KvsMirror;
import dev.daybook.backend.kvs.StockJobs;
import dev.daybook.backend.nodes.NodeScripts;
import dev.daybook.backend.nodes.NodeSignals;
import dev.daybook.backend.process.Identity;
import dev.daybook.backend.protocol.Client;
import dev.daybook.backend.server.Accounts;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.service.Services;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.RestartQueues;
import dev.daybook.scheduler.command.SkipEpilogs;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.Plugins;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The daemon is the job manager and scheduler of a Flux instance, which runs the jobs. */
final class Attached implements Mode {
  private static final Duration FLUSH_PATIENCE = Duration.ofSeconds(5);

  private final StateDirectory dir;
  private final Path brokerSocket;
  private final @Nullable Path configFile;
  private final EngineThread engine;
  private final Parts parts;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("flux", true));
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private @Nullable Link link;
  private @Nullable NodeScripts scripts;
  private @Nullable FluxExecutor executor;
  private @Nullable Reloader reloader;
  private Set<JobId> adoptedHistory = Set.of();

  /** What there is once the broker has been reached. */
  private record Link(
      Broker broker,
      Kvs kvs,
      KvsMirror mirror,
      FluxResources resources,
      BrokerRun run,
      SiteConfiguration site) {}

  Attached(
      StateDirectory dir,
      Path brokerSocket,
      @Nullable Path configFile,
      EngineThread engine,
      Parts parts) {
    this.dir = dir;
    this.brokerSocket = brokerSocket;
    this.configFile = configFile;
    this.engine = engine;
    this.parts = parts;
  }

  /** A file that is there from an attached start until a standalone one. */
  static Path markOf(StateDirectory dir) {
    return Path.of(dir.relay() + ".lock");
  }

  private Link link() {
    return requireNonNull(link);
  }

  /**
   * It connects only now that the state directory is locked, so as not to displace a live daemon.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Both lead to ended.
  public Config configure(State state) throws IOException {
    long running = state.counts().in(JobState.RUNNING);
    if (running > 0 && Files.notExists(markOf(dir))) {
      throw new IOException(
          "%s has %d running job(s) of a standalone backend, which Flux knows nothing of; run daybook serve without --attach until they end, or cancel them"
              .formatted(dir.root(), running));
    }
    parts.onClose(thread::shutdownNow);
    Broker broker = parts.keep(BrokerLink.open(dir, brokerSocket));
    FluxInstance.check(broker, Identity.THIS.userid());
    CompletableFuture<?> module = ReloadModule.load(broker, dir);
    Kvs kvs = new Kvs(broker);
    FluxResources resources = FluxResources.acquire(broker);
    BrokerRun run = BrokerRun.find(broker, dir);
    // From here on Flux cannot change its configuration without our knowing.
    Broker.await("load Daybook's module into Flux", module);
    SiteConfiguration site = new SiteConfiguration(broker, configFile, resources, run);
    link =
        new Link(
            broker,
            kvs,
            new KvsMirror(kvs, dir, thread, resources::scheduling),
            resources,
            run,
            site);
    broker.lost().thenRun(() -> fail("the connection to the broker is gone"));
    resources.ended().thenAccept(this::fail);
    return site.read();
  }

  private void fail(String why) {
    ended.completeExceptionally(new IOException("detached from Flux, as " + why));
  }

  @Override
  public Plugins scripts(Reloader config) {
    reloader = config;
    scripts =
        parts.keep(new NodeScripts(link().broker(), () -> config.get().dispatch(), engine::report));
    return scripts;
  }

  @Override
  public void catchUp(State state, Config config, Clock clock, JournalLog log) throws IOException {
    if (link().run().isNew() || !link().broker().isResumed()) {
      adoptedHistory =
          new StockJobs(link().kvs(), dir, state, config, log)
              .adopt(log.journal().lastSeq(), clock, Identity.THIS.userid());
    }
  }

  @Override
  public JobExecutor executor(State state) {
    NodeSignals signals =
        parts.keep(new NodeSignals(link().broker(), link().site()::imp, engine::report));
    executor =
        new FluxExecutor(link().kvs(), link().mirror(), signals, engine::report, thread, state);
    return executor;
  }

  @Override
  public void follow(Engine core, Reloader config) {
    core.follow(link().mirror()::follower);
    core.follow(requireNonNull(executor)::follower);
    link().resources().follow(core, engine, () -> link().site().takeNewNodes(config));
    if (link().run().isRestart()) {
      core.execute(new RestartQueues(), new CompletableFuture<>());
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Skipping the epilogs cannot be refused.
  public void serve(Services services, Router own) throws IOException {
    Link flux = link();
    JobId lastIdOfFlux = Checkpoint.read(flux.kvs()).lastId();
    Arrears arrears = Arrears.find(flux.kvs(), dir, engine).without(adoptedHistory);
    adoptedHistory = Set.of();
    flux.run().record();
    thread.execute(() -> flux.mirror().begin(arrears, lastIdOfFlux));
    FluxInstance.whenShuttingDown(flux.broker(), () -> engine.execute(new SkipEpilogs()));

    flux.resources().override(own);
    Router forBroker = own.copy();
    new IntakeService(
            services,
            flux.kvs(),
            flux.mirror(),
            thread,
            parts.keep(new Accounts()),
            Identity.THIS.userid())
        .addTo(forBroker, lastIdOfFlux);
    requireNonNull(executor).addTo(forBroker);
    flux.resources().addTo(forBroker);
    flux.site().addTo(forBroker, requireNonNull(reloader));
    new JobtapService(services, flux.site(), reloader, requireNonNull(scripts)).addTo(forBroker);
    Client.OWN_VERSIONS.forEach(topic -> forBroker.alias(Client.PREFIX + topic, topic));
    forBroker.alias("sched.resource-status", "resource.sched-status");
    forBroker.add("job-manager.detach", this::detach);
    JobListModule jobList = JobListModule.find(flux.broker());
    for (String service : List.of("daybook", "sched", "feasibility", "job-manager")) {
      Broker.await("become Flux's " + service, flux.broker().serve(service, forBroker));
    }
    jobList.refresh();
    flux.broker().endOrphanedStreams();
    Forwarding.addTo(own, flux.broker());
  }

  @Override
  public CompletableFuture<?> reload(Reloader config, boolean force) {
    return link().site().reload(config, force);
  }

  /** Flux is shutting down. What is not written in time is left to the next start. */
  private void detach(Call call) {
    link().resources().leave();
    call.when(
        engine
            .durable()
            .thenComposeAsync(unused -> link().mirror().flush(), thread)
            .runAfterBoth(ReloadModule.remove(link().broker()), () -> {})
            .completeOnTimeout(null, FLUSH_PATIENCE.toSeconds(), TimeUnit.SECONDS),
        unused -> {
          call.acknowledge();
          ended.complete(null);
        });
  }

  @Override
  public List<String> problems() {
    return Stream.concat(link().mirror().problem().stream(), link().resources().problem().stream())
        .toList();
  }

  @Override
  public CompletableFuture<?> ended() {
    return ended;
  }
}
