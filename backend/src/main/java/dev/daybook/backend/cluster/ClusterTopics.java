package dev.daybook.backend.cluster;

import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.service.Services;

/** This package's services. */
public final class ClusterTopics {
  private ClusterTopics() {}

  /** Add them last: every service that is there by then answers a ping. */
  public static void addTo(Router router, Services services) {
    QueueProperties queues = new QueueProperties(services.config());
    new QueueService(services).addTo(router);
    new IdleService(services).addTo(router);
    new ReservationService(services).addTo(router);
    new ResourceService(services, queues).addTo(router);
    new StatusService(services).addTo(router);
    new SnapshotService(services).addTo(router);
    new BrokerService(services, queues, new SystemClock().wall()).addTo(router);
  }
}
