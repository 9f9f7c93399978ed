package dev.daybook.backend.rpc.feed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.cluster.HousekeepingService;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.StateView;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * {@code job-manager.stats-get}, which counts the job journal's events and readers since this
 * daemon started.
 */
final class StatsService implements Follower {
  private final Services services;
  private final AtomicInteger listeners = new AtomicInteger();

  /** The engine's thread only. */
  private long events;

  StatsService(Services services) {
    this.services = services;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Adding a follower cannot fail.
  void addTo(Router router) {
    services
        .engine()
        .ask(
            view -> {
              view.events().addFollower(this);
              return this;
            });
    router
        .openToGuests()
        .add(
            "job-manager.stats-get",
            call -> {
              services.requireNotPrivate(call.caller());
              call.replyWith(services.read(this::stats));
            });
  }

  /** Any thread may call it. */
  void addListeners(int change) {
    listeners.addAndGet(change);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    events++;
  }

  private JsonNode stats(StateView state) {
    ObjectNode stats =
        Json.object()
            .put("active_jobs", state.counts().in(JobState.ACTIVE))
            .put("inactive_jobs", state.counts().in(JobState.INACTIVE))
            .set("max_jobid", state.lastId().toJson());
    stats.putObject("journal").put("listeners", listeners.get()).put("events", events);
    return stats.set(
        "housekeeping", HousekeepingService.stats(state, services.config().dispatch()));
  }
}
