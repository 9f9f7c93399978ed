package dev.daybook.backend.rpc.jobcontrol;

import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;

/** Adds the topics that change jobs to a router. */
public final class JobControlTopics {
  private JobControlTopics() {}

  public static void addTo(Router router, Services services) {
    new JobManagerService(services).addTo(router);
    new SuspensionService(services).addTo(router);
    WaitService waits = new WaitService(services);
    waits.addTo(router);
    new InspectionService(services, waits).addTo(router);
    new PurgeService(services).addTo(router);
  }
}
