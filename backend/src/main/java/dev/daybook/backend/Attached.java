package dev.daybook.backend;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attach.FluxInstance;
import dev.daybook.backend.attach.Forwarding;
import dev.daybook.backend.attach.IntakeService;
import dev.daybook.backend.attach.JobListModule;
import dev.daybook.backend.broker.Broker;
import dev.daybook.backend.broker.BrokerLink;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.exec.FluxExecutor;
import dev.daybook.backend.inventory.FluxResources;
import dev.daybook.backend.kvs.Arrears;
import dev.daybook.backend.kvs.Kvs;
import dev.daybook.backend.kvs.KvsMirror;
import dev.daybook.backend.nodes.NodeScripts;
import dev.daybook.backend.nodes.NodeSignals;
import dev.daybook.backend.process.Identity;
import dev.daybook.backend.server.Accounts;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.service.Services;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.Plugins;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.State;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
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

  /** What there is once the broker has been reached. */
  private record Link(Broker broker, Kvs kvs, KvsMirror mirror, FluxResources resources) {}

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

  private Link link() {
    return requireNonNull(link);
  }

  /**
   * It connects only now that the state directory is locked, so as not to displace a live daemon.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Both lead to ended.
  public Config configure(State state) throws IOException {
    parts.onClose(thread::shutdownNow);
    Broker broker = parts.keep(BrokerLink.open(dir, brokerSocket));
    FluxInstance.check(broker, Identity.THIS.userid());
    Kvs kvs = new Kvs(broker);
    FluxResources resources = FluxResources.acquire(broker);
    link = new Link(broker, kvs, new KvsMirror(kvs, dir, thread), resources);
    broker.lost().thenRun(() -> fail("the connection to the broker is gone"));
    resources.ended().thenAccept(this::fail);
    return configure(FluxInstance.configuration(broker), state);
  }

  /** From the file, or else Flux's own configuration, or else that of the last start. */
  private Config configure(JsonNode fluxs, State state) throws IOException {
    FluxResources resources = link().resources();
    if (configFile != null) {
      Config config = ConfigFile.read(configFile, resources::configure);
      FluxInstance.requireScriptsOf(fluxs, Json.parse(config.json()));
      return config;
    }
    try {
      Config config = resources.configure(fluxs);
      return Json.parse(config.json()).isEmpty()
          ? resources.configure(ConfigFile.journaled(state))
          : config;
    } catch (FormatException e) {
      throw new FormatException("Flux's configuration: " + e.getMessage());
    }
  }

  private void fail(String why) {
    ended.completeExceptionally(new IOException("detached from Flux, as " + why));
  }

  @Override
  public Plugins scripts(Config config) {
    scripts = parts.keep(new NodeScripts(link().broker(), config.dispatch(), engine::report));
    return scripts;
  }

  @Override
  public JobExecutor executor(State state) {
    NodeSignals signals = parts.keep(new NodeSignals(link().broker(), engine::report));
    executor =
        new FluxExecutor(
            link().kvs(),
            link().mirror(),
            signals,
            requireNonNull(scripts),
            engine::report,
            thread,
            state);
    return executor;
  }

  @Override
  public void follow(Engine core) {
    core.follow(link().mirror()::follower);
    core.follow(requireNonNull(executor)::follower);
    link().resources().follow(core, engine);
  }

  @Override
  public void serve(Services services, Router own) throws IOException {
    Link flux = link();
    Arrears arrears = Arrears.find(flux.kvs(), dir, engine);
    thread.execute(() -> flux.mirror().begin(arrears));

    Router forBroker = own.copy();
    new IntakeService(
            engine,
            services.allowances(),
            flux.kvs(),
            flux.mirror(),
            thread,
            parts.keep(new Accounts()),
            Identity.THIS.userid())
        .addTo(forBroker, FluxInstance.lastIdOfFlux(flux.kvs()));
    requireNonNull(executor).addTo(forBroker);
    flux.resources().addTo(forBroker);
    forBroker.add("job-manager.detach", this::detach);
    JobListModule jobList = JobListModule.find(flux.broker());
    for (String service : List.of("feasibility", "job-manager")) {
      Broker.await("become Flux's " + service, flux.broker().serve(service, forBroker));
    }
    jobList.refresh();

    Forwarding.addTo(own, flux.broker());
    flux.resources().override(own);
  }

  /** Flux is shutting down. What is not written in time is left to the next start. */
  private void detach(Call call) {
    call.when(
        engine
            .durable()
            .thenComposeAsync(unused -> link().mirror().flush(), thread)
            .completeOnTimeout(null, FLUSH_PATIENCE.toSeconds(), TimeUnit.SECONDS),
        unused -> {
          call.acknowledge();
          ended.complete(null);
        });
  }

  @Override
  public List<String> problems() {
    return link().mirror().problem().stream().toList();
  }

  @Override
  public CompletableFuture<?> ended() {
    return ended;
  }
}
