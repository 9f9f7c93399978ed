package dev.daybook.backend.attached.resources;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.scheduler.command.QueueFit;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.SubmissionReader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code feasibility.check}, which Flux's validator may ask for every job. It is answered from a
 * copy of the nodes and queues, so it waits for neither the engine nor the disk. The copy is taken
 * again after each change to them, and used only once that change is durable.
 */
final class FeasibilityService implements Follower {
  private final EngineThread engine;

  /** For the broker's thread. */
  private @Nullable CompletableFuture<QueueFit> copy;

  private volatile boolean isStale;

  FeasibilityService(EngineThread engine) {
    this.engine = engine;
  }

  void addTo(Router router) {
    engine.post(core -> core.events().addFollower(this));
    router.openToGuests().add("feasibility.check", this::check);
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (QueueFit.isChangedBy(event)) {
      isStale = true;
    }
  }

  private void check(Call call) {
    Jobspec jobspec =
        FluxJobspecs.toRun(call.fields().object("jobspec").node(), new SubmissionReader())
            .jobspec();
    call.when(
        currentCopy(),
        queues -> {
          queues.requireFit(jobspec, queues.queueOf(jobspec));
          call.acknowledge();
        });
  }

  private CompletableFuture<QueueFit> currentCopy() {
    if (copy == null || isStale || copy.isCompletedExceptionally()) {
      isStale = false;
      copy = engine.ask(view -> view.queues().copies()).thenApplyAsync(Supplier::get);
    }
    return copy;
  }
}
