package dev.daybook.backend.rpc.jobcontrol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.core.EventSource;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.WaitStatus;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** {@code job-manager.wait}. */
final class WaitService {

  private final EngineThread engine;

  /** Made at the first request, so that a site that never waits keeps no index. */
  private @Nullable Waitables waitables;

  WaitService(Services services) {
    this.engine = services.engine();
  }

  void addTo(Router router) {
    router.add("job-manager.wait", this::await);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The waiter is told of a refusal.
  private void await(Call call) {
    JobId id = JobId.fromJson(call.fields(), "id");
    CompletableFuture<Job> waiter = new CompletableFuture<>();
    call.linger(() -> engine.ask(view -> waitables(view.events()).remove(id, waiter)));
    // A client that has gone already would take the job's end from the next, and never be removed.
    if (!call.isDone()) {
      call.reply(waiter, WaitService::outcome);
      engine.ask(view -> waitables(view.events()).add(id, waiter));
    }
  }

  Waitables waitables(EventSource events) {
    if (waitables == null) {
      waitables = new Waitables(events);
      events.addFollower(waitables);
    }
    return waitables;
  }

  private static JsonNode outcome(Job job) {
    boolean success = job.result() == JobResult.COMPLETED;
    ObjectNode outcome = Json.object().set("id", job.id().toJson());
    return outcome.put("success", success).put("errstr", success ? "" : failure(job));
  }

  private static String failure(Job job) {
    JobEvent.Raised exception = job.worstException();
    if (exception != null && job.endedByException()) {
      return "Fatal exception type=" + exception.exceptionType() + " " + exception.note();
    }
    return WaitStatus.describe(job.waitStatus().orElse(0));
  }
}
