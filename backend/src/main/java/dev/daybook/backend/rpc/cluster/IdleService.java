package dev.daybook.backend.rpc.cluster;

import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.StateView;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** How much work is left, and the requests that wait until there is none. */
record IdleService(Services services) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** The jobs at one instant, and which queues may start theirs. */
  private record Work(Jobs jobs, int pending, int running, Set<String> startedQueues) {
    Work(EngineView view) {
      this(view.state(), view.config());
    }

    private Work(StateView state, Config config) {
      this(
          state.cutJobs(),
          state.counts().in(JobState.PENDING),
          state.counts().in(JobState.RUNNING),
          state.queuesWithJobs().stream()
              .filter(name -> config.isStarted(name, state))
              .collect(Collectors.toSet()));
    }

    /**
     * Counts the jobs that wait only for the scheduler. It reads every job, so it must not run on
     * the engine's thread.
     */
    long eligible() {
      return pending == 0
          ? 0
          : jobs.stream()
              .filter(
                  job ->
                      job.state() == JobState.SCHED
                          && !job.isHeld()
                          && startedQueues.contains(job.queue()))
              .count();
    }
  }

  void addTo(Router router) {
    router.openToGuests().addCostly("job-manager.alloc-query", this::count);
    router.add("job-manager.idle", call -> awaitIdle(lingering(call)));
    router.add("job-manager.drain", call -> awaitEmpty(lingering(call)));
  }

  /** There is no scheduler in another process, so no request to one is ever pending. */
  private void count(Call call) {
    call.replyWith(
        services
            .engine()
            .ask(Work::new)
            .thenApplyAsync(
                work ->
                    Json.object()
                        .put("queue_length", work.eligible())
                        .put("alloc_pending", 0)
                        .put("running", work.running()),
                services.queries()));
  }

  private static Call lingering(Call call) {
    call.linger(() -> {});
    return call;
  }

  private void awaitIdle(Call call) {
    CompletableFuture<Work> now = services.engine().ask(Work::new);
    call.when(
        now.thenApplyAsync(work -> work.running() == 0 && work.eligible() == 0, services.queries()),
        idle -> {
          if (idle) {
            call.reply(now, work -> Json.object().put("pending", work.pending()));
          } else {
            call.after(POLL_INTERVAL, () -> awaitIdle(call));
          }
        });
  }

  private void awaitEmpty(Call call) {
    call.when(
        services.read(state -> state.counts().in(JobState.ACTIVE)),
        active -> {
          if (active == 0) {
            call.acknowledge();
          } else {
            call.after(POLL_INTERVAL, () -> awaitEmpty(call));
          }
        });
  }
}
