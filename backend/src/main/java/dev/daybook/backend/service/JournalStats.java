package dev.daybook.backend.service;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.util.concurrent.atomic.AtomicInteger;

/** What {@code job-manager.stats-get} says of the job journal, since this daemon started. */
final class JournalStats implements Manager {
  private final AtomicInteger listeners = new AtomicInteger();

  /** The engine's thread only. */
  private long events;

  private JournalStats() {}

  @SuppressWarnings("FutureReturnValueIgnored") // Adding a follower cannot fail.
  static JournalStats following(EngineThread engine) {
    JournalStats stats = new JournalStats();
    engine.execute(
        context -> {
          context.ledger().addFollower(stats);
          return stats;
        });
    return stats;
  }

  /** Any thread may call it. */
  void addListeners(int change) {
    listeners.addAndGet(change);
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    events++;
  }

  /** On the engine's thread. */
  JsonNode toJson() {
    return Json.object().put("listeners", listeners.get()).put("events", events);
  }
}
