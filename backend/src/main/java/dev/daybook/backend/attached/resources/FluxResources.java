package dev.daybook.backend.attached.resources;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Router;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.NodeNames;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The resources of the instance that the daemon is attached to. When Flux's resource module is
 * reloaded, every node is down until it has described them again.
 */
public final class FluxResources {
  private static final Logger LOG = LoggerFactory.getLogger(FluxResources.class);
  private static final Executor SOON =
      CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS);
  private static final String RELOADING = "Flux's resource module is not loaded";

  private final Broker broker;
  private final CompletableFuture<String> ended = new CompletableFuture<>();
  private final EngineThread engine;

  /** The latest watch to have described the nodes. */
  private volatile ResourceWatch latest;

  /** The one whose nodes the engine has, or is being given. Null while they are undiscovered. */
  private volatile @Nullable ResourceWatch inUse;

  private volatile InstanceNodes atStart;
  private volatile boolean isAway;
  private volatile boolean isLeaving;

  private FluxResources(
      Broker broker, EngineThread engine, ResourceWatch first, InstanceNodes atStart) {
    this.engine = engine;
    this.broker = broker;
    this.latest = first;
    this.atStart = atStart;
    this.inUse = atStart.inventory().isUndiscovered() ? null : first;
  }

  /**
   * Becomes the instance's scheduler, and waits until Flux has described its nodes. If it has yet
   * to discover them, they have no cores until it has, and no job is started or failed.
   */
  public static FluxResources acquire(Broker broker, EngineThread engine) throws IOException {
    ResourceWatch watch = new ResourceWatch(broker);
    try {
      return new FluxResources(broker, engine, watch, watch.open().join());
    } catch (CompletionException e) {
      throw new IOException(FutureFailures.messageOf(e), e);
    }
  }

  private InstanceNodes instance() {
    ResourceWatch watch = inUse;
    return watch == null ? atStart : watch.instance();
  }

  /** Checks a configuration against Flux's nodes, and adds to them what it says of their hosts. */
  public Config configure(JsonNode document) {
    Inventory inventory = instance().inventory();
    Config config = Config.attached(document, inventory);
    Set<String> unknown = new LinkedHashSet<>();
    document
        .path("resource")
        .path("config")
        .forEach(entry -> unknown.addAll(Hostlist.expand(entry.path("hosts").asText())));
    inventory.hosts().forEach(host -> unknown.remove(NodeNames.hostOf(host.name())));
    if (!unknown.isEmpty()) {
      LOG.warn(
          "resource.config names hosts that Flux does not have: {}",
          Hostlist.compress(List.copyOf(unknown)));
    }
    return config;
  }

  /**
   * Makes {@link #configure} and {@link #alignment} speak of the nodes that Flux last described.
   */
  public void useLatestNodes() {
    inUse = latest;
  }

  /**
   * What brings the nodes' states into line with Flux's, and keeps them so. It must follow each
   * configuration that {@link #configure} made.
   */
  public Consumer<Engine> alignment() {
    ResourceWatch watch = inUse;
    return watch == null
        ? core -> core.execute(allDown("offline"), new CompletableFuture<>())
        : core -> watch.alignFromNowOn(core, engine);
  }

  private static Command<IdSet> allDown(String reason) {
    return new ChangeNodes(
        new Caller(ClusterEvent.NodeChange.BY_FLUX, true),
        Map.of(ClusterEventType.DOWN, "all"),
        reason,
        0);
  }

  /** What the instance's R has under {@code scheduling}, for each job's R. */
  public Optional<JsonNode> scheduling() {
    return latest.scheduling();
  }

  /**
   * Journals the nodes' states as they are now, and from then on each change. The engine must have
   * this object's configuration, and its thread must not have started.
   *
   * @param takeNewNodes reloads the engine after {@link #useLatestNodes}
   */
  public void follow(Engine core, Supplier<CompletableFuture<?>> takeNewNodes) {
    DrainForwarder drains = new DrainForwarder(broker, engine);
    core.events().addFollower(drains);
    alignment().accept(core);
    drains.send();
    track(latest, inUse == null, takeNewNodes);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each outcome is handled.
  private void track(
      ResourceWatch watch, boolean isNews, Supplier<CompletableFuture<?>> takeNewNodes) {
    if (isNews) {
      watch
          .described()
          .thenRun(
              () -> {
                latest = watch;
                reloadEngine(takeNewNodes);
              });
    }
    watch.ended().thenAccept(end -> watchEnded(end, takeNewNodes));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each outcome is handled.
  private void reloadEngine(Supplier<CompletableFuture<?>> takeNewNodes) {
    takeNewNodes
        .get()
        .whenComplete(
            (taken, failure) -> {
              if (failure == null) {
                isAway = false;
              } else if (FutureFailures.causeOf(failure) instanceof Rejection refusal
                  && refusal.kind() == Rejection.Kind.NO_SPACE) {
                SOON.execute(() -> reloadEngine(takeNewNodes));
              } else {
                ended.complete(
                    "the configuration does not suit Flux's nodes: "
                        + FutureFailures.messageOf(failure));
              }
            });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // On a full disk nothing starts anyway.
  private void watchEnded(ResourceWatch.End end, Supplier<CompletableFuture<?>> takeNewNodes) {
    if (isLeaving) {
      return;
    }
    if (!end.mayReturn() || broker.lost().isDone()) {
      ended.complete(end.reason());
      return;
    }
    if (!isAway) {
      isAway = true;
      LOG.warn("No job starts until Flux describes its nodes again: {}", end.reason());
    }
    engine.execute(allDown(RELOADING));
    SOON.execute(
        () -> {
          ResourceWatch next = new ResourceWatch(broker);
          track(next, true, takeNewNodes);
          next.open();
        });
  }

  /** Adds what Flux asks of the services {@code job-manager} and {@code feasibility}. */
  public void addTo(Router brokerRouter) {
    new SchedulerService(engine).addTo(brokerRouter);
  }

  /** Replaces the handlers that would change nodes without Flux. */
  public void override(Router router) {
    new DrainService(broker, engine).addTo(router);
  }

  /** Flux is shutting down, so the end of its resource module says nothing of the nodes. */
  public void leave() {
    isLeaving = true;
  }

  public Optional<String> problem() {
    return isAway ? Optional.of(RELOADING + ", so no job starts") : Optional.empty();
  }

  /** Completes, with the reason, when Flux will not tell of its nodes again. */
  public CompletableFuture<String> ended() {
    return ended;
  }
}
