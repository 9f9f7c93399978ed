package dev.daybook.backend.jobquery;

import dev.daybook.backend.server.Router;
import dev.daybook.backend.service.JobWatchers;
import dev.daybook.backend.service.Services;

/** This package's services. */
public final class JobQueryTopics {
  private JobQueryTopics() {}

  public static void addTo(Router router, Services services, JobLog.GuestLogs guestLogs) {
    JobWatchers watchers = new JobWatchers();
    new JobListService(services, watchers).addTo(router);
    new JobInfoService(services, watchers, guestLogs).addTo(router);
    new HistoryService(services).addTo(router);
    new PriorityService(services).addTo(router);
    new WhyService(services).addTo(router);
  }
}
