package dev.daybook.backend.inventory;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.broker.Broker;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.protocol.Failures;
import dev.daybook.scheduler.Engine;
import dev.daybook.scheduler.command.AlignNodes;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.DefineNodes;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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
  private static final Command<IdSet> ALL_OFFLINE =
      new ChangeNodes(
          new Caller(ClusterEvent.NodeChange.BY_FLUX, true),
          Map.of(ClusterEventType.DOWN, "all"),
          "offline",
          0);

  private final Broker broker;
  private final CompletableFuture<Instance> ready = new CompletableFuture<>();
  private final CompletableFuture<String> ended = new CompletableFuture<>();
  private final Losses losses = new Losses();
  private @Nullable Instance instance;
  private Availability ranks = new Availability(IdSet.EMPTY, IdSet.EMPTY);
  private boolean inBacklog = true;
  private boolean begun;
  private @Nullable Aligner aligner;

  ResourceWatch(Broker broker) {
    this.broker = broker;
  }

  /**
   * Completes with the nodes that the engine is to start with, or fails with an {@link
   * IOException}.
   */
  CompletableFuture<Instance> open() {
    var unused =
        broker.lost().whenComplete((result, failure) -> end("the connection to Flux was lost"));
    stream("resource.acquire", this::acquired);
    // This fails, after any answer to the above, if Flux has no resources yet.
    unused =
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
      ready.complete(Instance.undiscovered(hostlist.parse("value", Hostlist::expand)));
    }
  }

  CompletableFuture<String> ended() {
    return ended;
  }

  /** Applies all that is known to an engine that has not started, and sends it what follows. */
  synchronized void follow(Engine core, EngineThread thread) {
    aligner = new Aligner(thread, this::sendEverything, this::end);
    aligner.executeOn(core, begun ? everything() : ALL_OFFLINE);
  }

  private synchronized void sendEverything() {
    execute(everything());
  }

  /** One command, so that no job is placed between its parts. */
  private Command<IdSet> everything() {
    Instance known = requireNonNull(instance);
    AlignNodes nodes = new AlignNodes(ranks.conditions(ranks.acquired()), "");
    DefineNodes definition = new DefineNodes(known.inventory());
    return context -> {
      definition.execute(context);
      known.alignment().execute(context);
      return nodes.execute(context);
    };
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
            end(topic + " ended: " + response.errorText());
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
                    end(topic + " failed: " + Failures.messageOf(failure));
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
      instance = Instance.of(resources);
      ranks = new Availability(resources.ranks(), Availability.ids(response, "up"));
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

  private void changed(Instance next) {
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
        align(ranks.apply(name, context), Availability.reason(context));
      }
    }
  }

  private void begin(Fields status) {
    ranks.shrink(losses.shrunk());
    ranks.settle(ranks.acquired(), status);
    instance = requireNonNull(instance).withExcluded(status);
    begun = true;
    sendEverything();
    ready.complete(instance);
  }

  private void align(IdSet touched, String undrainReason) {
    Map<Integer, AlignNodes.Condition> conditions = ranks.conditions(touched);
    if (!conditions.isEmpty()) {
      execute(new AlignNodes(conditions, undrainReason));
    }
  }

  private void execute(Command<?> command) {
    if (begun && aligner != null) {
      aligner.execute(command);
    }
  }

  private void end(String why) {
    ended.complete(why);
    ready.completeExceptionally(new IOException(why));
  }
}
