package dev.daybook.replay.simulate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;

/** The measures by which schedules are compared. */
final class Measures {
  /**
   * Bounded slowdown counts a shorter run as this long, so that tiny jobs do not swamp the mean.
   */
  private static final double SHORTEST_RUN_SECONDS = 10;

  private long jobs;
  private double totalWait;
  private double longestWait;
  private double totalSlowdown;
  private double coreSeconds;
  private Timestamp first = Timestamp.NEVER;
  private Timestamp last = Timestamp.EPOCH;

  void add(Timestamp submitted, Duration wait, Duration run, long cores) {
    double waited = Fsd.seconds(wait);
    double ran = Fsd.seconds(run);
    jobs++;
    totalWait += waited;
    longestWait = Math.max(longestWait, waited);
    totalSlowdown += Math.max(1, (waited + ran) / Math.max(ran, SHORTEST_RUN_SECONDS));
    coreSeconds += ran * cores;
    first = Timestamp.min(first, submitted);
    last = Timestamp.max(last, submitted.plus(wait).plus(run));
  }

  long jobs() {
    return jobs;
  }

  /** Utilization is over the time from the first submission to the last end. */
  ObjectNode toJson(long clusterCores) {
    ObjectNode json = Json.object().put("jobs", jobs);
    return jobs == 0
        ? json
        : json.put("mean_wait", totalWait / jobs)
            .put("max_wait", longestWait)
            .put("mean_bounded_slowdown", totalSlowdown / jobs)
            .put("utilization", coreSeconds / clusterCores / Fsd.seconds(first.until(last)));
  }
}
