package dev.daybook.replay.simulate;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A workload, and the cluster that it ran on.
 *
 * @param arrivals in the order of their times
 * @param skipped how many records were left out, by reason
 * @param config the cluster's configuration, or null if the source does not say
 * @param nodes the cluster as it was journaled, or null if only the configuration describes it
 */
public record Trace(
    List<Arrival> arrivals,
    Map<String, Integer> skipped,
    @Nullable JsonNode config,
    @Nullable Inventory nodes) {
  /**
   * One job.
   *
   * @param id what the source calls it, and its dependents know it by
   * @param jobspec one that simulates the run that it had
   * @param realWait null if it is not known
   */
  public record Arrival(
      JobId id,
      Timestamp time,
      long userid,
      int urgency,
      Jobspec jobspec,
      @Nullable String name,
      List<Prerequisite> prerequisites,
      @Nullable Duration realWait) {
    Duration runTime() {
      return requireNonNull(jobspec.simulation()).runTime();
    }
  }
}
