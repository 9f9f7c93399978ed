package dev.daybook.backend.jobcontrol;

import dev.daybook.backend.server.Router;
import dev.daybook.backend.service.Services;

/** This package's services. */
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
