package dev.daybook.backend.attached.resources;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.AlignNodes;
import dev.daybook.scheduler.command.Command;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows Flux's resource module, and turns what it says into commands. Any thread may call it.
 *
 * <p>It begins in three steps: the first answer of {@code resource.acquire}, the backlog of {@code
 * resource.journal}, and {@code resource.status}. The last gives the drains, since a backlog may
 * have lost its beginning, and may number the hosts as an earlier run did.
 */
final class ResourceWatch {
  private static final int LEADER = 0;
  private static final Executor SOON =
      CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS);

  /**
   * @param mayReturn whether Flux's resource module has only been unloaded
   */
  record End(String reason, boolean mayReturn) {}

  private final Broker broker;
  private final CompletableFuture<InstanceNodes> ready = new CompletableFuture<>();
  private final CompletableFuture<InstanceNodes> described = new CompletableFuture<>();
  private final CompletableFuture<End> ended = new CompletableFuture<>();
  private volatile Optional<JsonNode> scheduling = Optional.empty();
  private final ShrunkRanks losses = new ShrunkRanks();
  private @Nullable InstanceNodes instance;
  private RankAvailability ranks = new RankAvailability(IdSet.EMPTY, IdSet.EMPTY);
  private boolean inBacklog = true;

  private boolean isBehind;
  private @Nullable EngineThread engine;

  ResourceWatch(Broker broker) {
    this.broker = broker;
  }

  /**
   * Completes with the nodes that the engine is to start with, or fails with an {@link
   * IOException}.
   */
  CompletableFuture<InstanceNodes> open() {

    stream("resource.acquire", this::acquired);
    // If Flux has no resources yet, this call fails, and does so after any answer to
    // resource.acquire.
    var unused =
        broker
            .call(LEADER, "resource.status", Json.object())
            .whenComplete(
                (status, failure) -> {
                  if (failure != null) {
                    ask("attr.get", Json.object().put("name", "hostlist"), this::beginUndiscovered);
                  }
                });
    return ready;
  }

  /** Discovery needs every broker, and the others start only once the job manager answers. */
  private void beginUndiscovered(Fields hostlist) {
    if (instance == null) {
      ready.complete(InstanceNodes.undiscovered(hostlist.parse("value", Hostlist::expand)));
    }
  }

  /** Completes once the nodes are known, with their cores. */
  CompletableFuture<?> described() {
    return described;
  }

  CompletableFuture<End> ended() {
    return ended;
  }

  /** Only once they are {@link #described}. */
  synchronized InstanceNodes instance() {
    return requireNonNull(instance);
  }

  Optional<JsonNode> scheduling() {
    return scheduling;
  }

  /** Gives the engine all that is known, and from then on each change. Only on its thread. */
  synchronized void alignFromNowOn(Engine core, EngineThread thread) {
    if (ended.isDone()) {
      return;
    }
    engine = thread;
    isBehind = false;
    core.execute(instance().alignment(), catchingUpIfRefused(thread));
    core.execute(
        new AlignNodes(ranks.conditions(ranks.acquired()), ""), catchingUpIfRefused(thread));
  }

  private <R> CompletableFuture<R> catchingUpIfRefused(EngineThread thread) {
    CompletableFuture<R> reply = new CompletableFuture<>();
    var unused =
        reply.whenComplete(
            (result, diskFull) -> {
              if (diskFull != null) {
                fellBehind(thread);
              }
            });
    return reply;
  }

  /** The disk is full, and Flux will not repeat what the engine has refused. */
  private synchronized void fellBehind(EngineThread thread) {
    if (!isBehind) {
      isBehind = true;
      SOON.execute(() -> thread.post(core -> alignFromNowOn(core, thread)));
    }
  }

  private void stream(String topic, Consumer<Fields> handler) {
    broker.stream(
        LEADER,
        topic,
        Json.object(),
        response -> {
          if (response.errnum() == Errno.EBUSY) {
            end(
                "another scheduler holds Flux's resources; see flux module list, and remove it"
                    + " (sched-simple, or both of Fluxion's modules)");
          } else if (response.errnum() != 0) {
            end(new End(topic + " ended: " + response.errorText(), true));
          } else {
            take(topic, response::json, handler);
          }
        });
  }

  private void askStatus(Consumer<Fields> handler) {
    ask("resource.status", Json.object(), handler);
  }

  private void ask(String topic, JsonNode request, Consumer<Fields> handler) {
    var unused =
        broker
            .call(LEADER, topic, request)
            .whenComplete(
                (answer, failure) -> {
                  if (failure == null) {
                    take(topic, () -> answer, handler);
                  } else {
                    end(new End(topic + " failed: " + FutureFailures.messageOf(failure), true));
                  }
                });
  }

  private synchronized void take(String topic, Supplier<JsonNode> body, Consumer<Fields> handler) {
    try {
      if (!ended.isDone()) {
        handler.accept(Fields.of(body.get(), ""));
      }
    } catch (FormatException e) {
      end(topic + ": " + e.getMessage());
    }
  }

  private void acquired(Fields response) {
    if (instance == null) {
      ResourceSet resources = ResourceSet.fromJson(response.object("resources").node());
      instance = InstanceNodes.of(resources);
      // Fluxion's graph is of the whole instance, and its own jobs are not given it.
      scheduling =
          Optional.ofNullable(response.object("resources").node().get("scheduling"))
              .filter(key -> !key.has("graph"));
      ranks = new RankAvailability(resources.ranks(), RankAvailability.ids(response, "up"));
      stream("resource.journal", this::journaled);
      return;
    }
    instance.after(response).ifPresent(this::changed);
    IdSet touched = ranks.update(response);
    align(touched, "");
    IdSet doubtful = ranks.inDoubt(touched);
    if (!doubtful.isEmpty() && !inBacklog) {
      // The journal nearly always gives the reason before this is answered.
      askStatus(status -> settle(ranks.inDoubt(doubtful), status));
    }
  }

  private void changed(InstanceNodes next) {
    instance = next;
    execute(next.alignment());
  }

  private void settle(IdSet doubtful, Fields status) {
    ranks.settle(doubtful, status);
    align(doubtful, "");
  }

  private void journaled(Fields response) {
    List<Fields> events = response.objects("events");
    if (inBacklog && events.isEmpty()) {
      inBacklog = false;
      askStatus(this::begin);
    }
    for (Fields event : events) {
      String name = event.text("name");
      Fields context = event.optionalObject("context");
      if (inBacklog) {
        losses.apply(name, context);
      } else {
        align(ranks.apply(name, context), RankAvailability.reason(context));
      }
    }
  }

  private void begin(Fields status) {
    ranks.shrink(losses.shrunk());
    ranks.settle(ranks.acquired(), status);
    instance = requireNonNull(instance).withExcluded(status);

    ready.complete(instance);
    described.complete(instance);
  }

  private void align(IdSet touched, String undrainReason) {
    Map<Integer, AlignNodes.Condition> conditions = ranks.conditions(touched);
    if (!conditions.isEmpty()) {
      execute(new AlignNodes(conditions, undrainReason));
    }
  }

  private void execute(Command<?> command) {
    EngineThread thread = engine;
    if (thread != null) {
      thread.post(core -> core.execute(command, catchingUpIfRefused(thread)));
    }
  }

  private void end(String why) {
    end(new End(why, false));
  }

  private synchronized void end(End end) {
    ended.complete(end);
    ready.completeExceptionally(new IOException(end.reason));
  }
}
