package dev.daybook.backend;

import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.cluster.ClusterTopics;
import dev.daybook.backend.rpc.feed.FeedTopics;
import dev.daybook.backend.rpc.jobcontrol.JobControlTopics;
import dev.daybook.backend.rpc.jobquery.JobQueryTopics;
import dev.daybook.backend.rpc.jobquery.TaskData;
import dev.daybook.backend.rpc.service.Services;

/** Everything that the daemon serves, whichever way it runs. */
final class CommonTopics {
  private CommonTopics() {}

  static Router of(Services services, TaskData taskData) {
    Router router = new Router(services.outages());
    JobControlTopics.addTo(router, services);
    JobQueryTopics.addTo(router, services, taskData);
    FeedTopics.addTo(router, services);
    ClusterTopics.addTo(router, services);
    return router;
  }
}
