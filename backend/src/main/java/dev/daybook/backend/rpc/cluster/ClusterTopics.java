package dev.daybook.backend.rpc.cluster;

import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;

/** Adds the topics about nodes, queues and the daemon to a router. */
public final class ClusterTopics {
  private ClusterTopics() {}

  /** Add them last: every service that is there by then answers a ping. */
  public static void addTo(Router router, Services services) {

    new QueueService(services).addTo(router);
    new IdleService(services).addTo(router);
    new HousekeepingService(services).addTo(router);
    new ReservationService(services).addTo(router);
    new ResourceService(services).addTo(router);
    new StatusService(services).addTo(router);
    new SnapshotService(services).addTo(router);
    new BrokerService(services, new SystemClock().wall()).addTo(router);
  }
}
