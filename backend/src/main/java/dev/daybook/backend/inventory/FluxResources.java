package dev.daybook.backend.inventory;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.broker.Broker;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.protocol.Failures;
import dev.daybook.backend.server.Router;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.NodeNames;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The resources of the instance that the daemon is attached to. The thread that starts the daemon
 * calls its methods, in the order in which they are written.
 */
public final class FluxResources {
  private static final Logger LOG = LoggerFactory.getLogger(FluxResources.class);

  private final Broker broker;
  private final ResourceWatch watch;
  private final Inventory inventory;
  private @Nullable EngineThread engine;

  private FluxResources(Broker broker, ResourceWatch watch, Inventory inventory) {
    this.broker = broker;
    this.watch = watch;
    this.inventory = inventory;
  }

  /**
   * Becomes the instance's scheduler, and waits until Flux has described its nodes. If it has yet
   * to discover them, they have no cores until it has, and no job is admitted or failed.
   */
  public static FluxResources acquire(Broker broker) throws IOException {
    ResourceWatch watch = new ResourceWatch(broker);
    try {
      return new FluxResources(broker, watch, watch.open().join().inventory());
    } catch (CompletionException e) {
      throw new IOException(Failures.messageOf(e), e);
    }
  }

  /** Checks a configuration against Flux's nodes, and adds to them what it says of their hosts. */
  public Config configure(JsonNode document) {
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
   * Journals the nodes' states as they are now, and from then on each change. The engine must have
   * this object's configuration, and its thread must not have started.
   */
  public void follow(Engine core, EngineThread thread) {
    engine = thread;
    OwnDrains drains = new OwnDrains(broker, thread);
    core.follow(drains);
    watch.follow(core, thread);
    drains.send();
  }

  /** Adds what Flux asks of the services {@code job-manager} and {@code feasibility}. */
  public void addTo(Router brokerRouter) {
    new SchedulerService(requireNonNull(engine)).addTo(brokerRouter);
  }

  /** Replaces the handlers of the daemon's own socket that would change nodes without Flux. */
  public void override(Router ownRouter) {
    new DrainService(broker, requireNonNull(engine)).addTo(ownRouter);
  }

  /**
   * Completes, with the reason, when Flux no longer tells of its nodes. Scheduling must then stop.
   */
  public CompletableFuture<String> ended() {
    return watch.ended();
  }
}
