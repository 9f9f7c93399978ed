package dev.daybook.backend.attached.resources;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes on to Flux the drains that the engine makes itself. State says which of them Flux has not
 * yet reported back, so a crash loses none. It works on the engine's thread, one round at a time.
 */
final class DrainForwarder implements Follower {
  private static final Logger LOG = LoggerFactory.getLogger(DrainForwarder.class);
  private static final Executor LATER = CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS);

  private final Broker broker;
  private final EngineThread engine;
  private boolean sending;
  private boolean more;

  DrainForwarder(Broker broker, EngineThread engine) {
    this.broker = broker;
    this.engine = engine;
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event instanceof ClusterEvent.NodeChange change
        && change.type() == ClusterEventType.DRAIN
        && !change.isByFlux()) {
      send();
    }
  }

  synchronized void send() {
    more = sending;
    if (!sending) {
      sending = true;
      // The engine holds the answer back until the drains are durable.
      var unused =
          engine
              .ask(view -> unreported(view.state().resources()))
              .thenCompose(this::drain)
              .whenComplete((result, failure) -> sent(failure));
    }
  }

  private synchronized void sent(@Nullable Throwable failure) {
    sending = false;
    if (failure != null && !broker.lost().isDone()) {
      LOG.warn(
          "Flux did not take a drain, which will be sent again: {}",
          FutureFailures.messageOf(failure));
      LATER.execute(this::send);
    } else if (more) {
      send();
    }
  }

  private static Map<String, BitSet> unreported(ResourceGraph graph) {
    Map<String, BitSet> byReason = new TreeMap<>();
    graph
        .statuses()
        .forEach(
            (name, status) -> {
              Node node = graph.find(name);
              if (status.drained() != null
                  && !status.drainedInFlux()
                  && node != null
                  && !node.traits().excluded()) {
                byReason
                    .computeIfAbsent(status.drained().reason(), unused -> new BitSet())
                    .set(node.rank());
              }
            });
    return byReason;
  }

  /**
   * In the mode {@code update}, a node that is drained already keeps its reason and is no error.
   */
  private CompletableFuture<?> drain(Map<String, BitSet> byReason) {
    return CompletableFuture.allOf(
        byReason.entrySet().stream()
            .map(
                drain ->
                    broker.call(
                        "resource.drain",
                        DrainService.request(
                            IdSet.from(drain.getValue()), drain.getKey(), "update")))
            .toArray(CompletableFuture<?>[]::new));
  }
}
