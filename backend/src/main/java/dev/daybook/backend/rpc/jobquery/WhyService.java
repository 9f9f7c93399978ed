package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.why.Explanation;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code daybook.why}, for those who cannot read the journal. */
record WhyService(Services services, JournalReplays replays) {
  void addTo(Router router) {
    router.openToGuests().addCostly("daybook.why", this::why);
  }

  private void why(Call call) {
    JobId id = JobId.fromJson(call.fields(), "id");
    Caller caller = call.caller();
    call.replyWith(
        replays.ask(
            view -> {
              // One that is not in memory may have been purged.
              Optional.ofNullable(view.state().jobs().find(id))
                  .ifPresent(job -> requireAccess(job, caller));
              return past -> explain(past, id, caller);
            }));
  }

  private void requireAccess(Job job, Caller caller) {
    if (!services.shows(job, caller)) {
      throw unknownJob();
    }
    caller.requireAccess(job);
  }

  private static RpcException unknownJob() {
    return new RpcException(Errno.ENOENT, "unknown job id");
  }

  private JsonNode explain(JournalReplays.Past past, JobId id, Caller caller) throws IOException {
    History.Scene scene = past.history().at(past.durable());
    Job job = scene.find(id).orElseThrow(WhyService::unknownJob);
    requireAccess(job, caller);
    Timestamp now =
        Timestamp.max(
            scene.state().time(), new SystemClock().wall().minus(scene.state().clockOffset()));
    Explanation explanation = Explanation.of(past.history(), scene, job, now);
    return services.showsAllTo(caller)
        ? explanation.toJson()
        : explanation.naming(other -> isUsers(scene.state().jobs().find(other), caller)).toJson();
  }

  private static boolean isUsers(@Nullable Job job, Caller caller) {
    return job != null && job.userid() == caller.userid();
  }
}
