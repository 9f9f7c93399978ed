package dev.daybook.backend.rpc.feed;

import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;

/** Adds the journal streams and their statistics to a router. */
public final class FeedTopics {
  private FeedTopics() {}

  public static void addTo(Router router, Services services) {
    StatsService stats = new StatsService(services);
    stats.addTo(router);
    new FeedService(services, new SystemClock().wall(), stats).addTo(router);
  }
}
