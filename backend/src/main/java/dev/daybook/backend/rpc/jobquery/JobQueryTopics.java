package dev.daybook.backend.rpc.jobquery;

import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.JobWatchers;
import dev.daybook.backend.rpc.service.Services;

/** Adds the topics that describe jobs to a router. */
public final class JobQueryTopics {
  private JobQueryTopics() {}

  public static void addTo(Router router, Services services, TaskData taskData) {
    JobWatchers watchers = new JobWatchers();
    JobListService listings = new JobListService(services, watchers, taskData);
    listings.addTo(router);
    new JobStatsService(services, listings::waitingLookups).addTo(router);
    new JobInfoService(services, watchers, taskData).addTo(router);
    new HistoryService(services).addTo(router);
    new PriorityService(services).addTo(router);
    JournalReplays replays = new JournalReplays(services);
    new WhyService(services, replays).addTo(router);
    new AccountingService(services, replays).addTo(router);
  }
}
