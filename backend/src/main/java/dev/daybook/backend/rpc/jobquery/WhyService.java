package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.why.Explanation;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * {@code daybook.why}, for those who cannot read the journal. An answer rebuilds past states, so
 * they are made one at a time, on a thread that nothing else waits for.
 */
final class WhyService {
  private static final Logger LOG = LoggerFactory.getLogger(WhyService.class);

  /** Two rebuilt states are alive at once. */
  private static final long BYTES_PER_JOB = 2048;

  /**
   * The engine answers once this record is durable. The journal's files may hold later ones that
   * are not.
   */
  private record Durable(long seq, long jobs) {}

  private final Services services;

  /** Its queue is bounded by the requests that connections may have in flight. */
  private final Executor thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("why", true));

  WhyService(Services services) {
    this.services = services;
  }

  void addTo(Router router) {
    router.openToGuests().addCostly("daybook.why", this::why);
  }

  private void why(Call call) {
    JobId id = JobId.fromJson(call.fields(), "id");
    call.replyWith(
        services
            .engine()
            .ask(
                view -> {
                  call.caller().requireAccess(services.findFor(call.caller(), view.state(), id));
                  return new Durable(view.lastSeq(), view.state().jobs().size());
                })
            .thenApplyAsync(
                durable -> {
                  requireMemory(durable.jobs);
                  return explain(id, durable.seq, call.caller());
                },
                thread));
  }

  private static void requireMemory(long jobs) {
    if (jobs * BYTES_PER_JOB > Runtime.getRuntime().maxMemory() / 2) {
      throw new RpcException(
          Errno.EAGAIN,
          "the backend has too little memory to replay "
              + jobs
              + " jobs; ask its owner to run daybook why");
    }
  }

  private JsonNode explain(JobId id, long seq, Caller caller) {
    try {
      History history = new JournalHistory(services.dir(), LOG::warn, (reached, total) -> {});
      History.Scene scene = history.at(Until.seq(seq));
      Job job = scene.find(id).orElseThrow(() -> new RpcException(Errno.ENOENT, "unknown job id"));
      Timestamp now =
          Timestamp.max(
              scene.state().time(), new SystemClock().wall().minus(scene.state().clockOffset()));
      Explanation explanation = Explanation.of(history, scene, job, now);
      return services.showsAllTo(caller)
          ? explanation.toJson()
          : explanation.naming(other -> isUsers(scene.state().jobs().find(other), caller)).toJson();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private static boolean isUsers(@Nullable Job job, Caller caller) {
    return job != null && job.userid() == caller.userid();
  }
}
