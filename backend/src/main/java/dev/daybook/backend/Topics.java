package dev.daybook.backend;

import dev.daybook.backend.cluster.ClusterTopics;
import dev.daybook.backend.feed.FeedTopics;
import dev.daybook.backend.jobcontrol.JobControlTopics;
import dev.daybook.backend.jobquery.JobLog;
import dev.daybook.backend.jobquery.JobQueryTopics;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.service.Services;

/** Everything that the daemon serves, whichever way it runs. */
final class Topics {
  private Topics() {}

  static Router of(Services services, JobLog.GuestLogs guestLogs) {
    Router router = new Router();
    JobControlTopics.addTo(router, services);
    JobQueryTopics.addTo(router, services, guestLogs);
    FeedTopics.addTo(router, services);
    ClusterTopics.addTo(router, services);
    return router;
  }
}
