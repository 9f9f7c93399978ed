package dev.daybook.backend.attached;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.attached.exec.FluxExecutor;
import dev.daybook.backend.attached.kvs.JobManagerCheckpoint;
import dev.daybook.backend.attached.kvs.KvsSeal;
import dev.daybook.backend.attached.kvs.PendingKvsWrites;
import dev.daybook.backend.attached.scripts.NodeScripts;
import dev.daybook.backend.attached.scripts.NodeSignals;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.engine.Reloader;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.backend.mode.Mode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.jobquery.TaskData;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Client;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.RestartQueues;
import dev.daybook.scheduler.command.SkipEpilogs;
import dev.daybook.scheduler.core.EventSource;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.state.StateView;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Takes the place of Flux's job manager: runs jobs through Flux, and serves its other modules. */
final class FluxJobManager implements Mode.Executing, Mode.Running {
  private static final Duration FLUSH_PATIENCE = Duration.ofSeconds(5);

  private final Attached mode;
  private final EngineThread engine;
  private final FluxConnection flux;
  private final Reloader reloader;
  private final NodeScripts scripts;
  private final FluxExecutor executor;

  private final ShellUsage usage = new ShellUsage();

  /** The jobs that were just read from the KVS. It is emptied once used, as it may be large. */
  private Set<JobId> adopted;

  FluxJobManager(
      Attached mode, FluxConnection flux, Reloader reloader, StateView state, Set<JobId> adopted) {
    this.mode = mode;
    this.engine = mode.engine();
    this.flux = flux;
    this.reloader = reloader;
    this.adopted = adopted;
    this.scripts =
        mode.parts()
            .keep(new NodeScripts(flux.broker(), () -> reloader.get().dispatch(), engine::report));
    NodeSignals signals =
        mode.parts().keep(new NodeSignals(flux.broker(), flux.site()::imp, engine::report));
    this.executor =
        new FluxExecutor(flux.kvs(), flux.mirror(), signals, engine::report, flux.thread(), state);
  }

  @Override
  public JobExecutor executor() {
    return executor;
  }

  @Override
  public ScriptRunner scripts() {
    return scripts;
  }

  @Override
  public Mode.Running follow(Engine core) {
    EventSource events = core.events();
    events.addFollower(flux.mirror().follower(events));
    events.addFollower(executor.follower(events));
    flux.resources().follow(core, () -> flux.site().takeNewNodes(reloader));
    if (flux.run().isRestart()) {
      core.execute(new RestartQueues(), new CompletableFuture<>());
    }
    return this;
  }

  /** Flux's KVS has the tasks' eventlogs, and {@link Forwarding} passes such requests on. */
  @Override
  public TaskData taskData() {
    return usage;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Skipping the epilogs cannot be refused.
  public void serve(Services services, Router own) throws IOException {
    JobId lastIdOfFlux = JobManagerCheckpoint.read(flux.kvs()).lastId();
    PendingKvsWrites unwritten =
        PendingKvsWrites.find(flux.kvs(), mode.dir(), engine).without(adopted);
    adopted = Set.of();
    flux.run().record();
    flux.thread().execute(() -> flux.mirror().begin(unwritten, lastIdOfFlux));
    FluxInstance.whenShuttingDown(flux.broker(), () -> engine.execute(new SkipEpilogs()));
    flux.resources().override(own);
    Router forBroker = topicsForBroker(services, own, lastIdOfFlux);
    for (String service : List.of("daybook", "sched", "feasibility", "job-manager")) {
      Broker.await("become Flux's " + service, flux.broker().serve(service, forBroker));
    }

    flux.broker().endOrphanedStreams();
    Forwarding.addTo(own, flux.broker());
  }

  private Router topicsForBroker(Services services, Router own, JobId lastIdOfFlux) {
    Router router = own.copy();
    new IntakeService(
            services,
            flux.kvs(),
            flux.mirror(),
            flux.thread(),
            flux.broker().accounts(),
            ProcessUser.THIS.userid())
        .addTo(router, lastIdOfFlux);
    executor.addTo(router);
    usage.addTo(router, services);
    flux.resources().addTo(router);
    flux.site().addTo(router, reloader);
    new JobtapService(services, flux.site(), reloader, scripts).addTo(router);
    own.topics().stream()
        .filter(topic -> topic.startsWith("job-list.") || Client.OWN_VERSIONS.contains(topic))
        .forEach(topic -> router.alias(Client.PREFIX + topic, topic));
    router.alias("sched.resource-status", "resource.sched-status");
    router.add("job-manager.detach", this::detach);
    return router;
  }

  @Override
  public CompletableFuture<?> reload(boolean force) {
    return flux.site().reload(reloader, force);
  }

  /** Flux is shutting down. What is not written in time is left to the next start. */
  private void detach(Call call) {
    flux.resources().leave();
    call.when(
        engine
            .durable()
            .thenComposeAsync(unused -> flux.mirror().flush(), flux.thread())
            .thenCompose(unused -> new KvsSeal(flux.kvs()).set())
            .runAfterBoth(OwnModule.CONFIG_FORWARDER.remove(flux.broker()), () -> {})
            .completeOnTimeout(null, FLUSH_PATIENCE.toSeconds(), TimeUnit.SECONDS),
        unused -> {
          call.acknowledge();
          flux.ended().complete(null);
        });
  }

  @Override
  public List<String> problems() {
    return Stream.concat(flux.mirror().problem().stream(), flux.resources().problem().stream())
        .toList();
  }

  @Override
  public CompletableFuture<?> ended() {
    return flux.ended();
  }
}
