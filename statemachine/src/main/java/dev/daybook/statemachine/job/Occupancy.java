package dev.daybook.statemachine.job;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.util.List;

/**
 * What a job takes up in the resource graph: its allocation, a hold, or what it keeps suspended.
 */
public record Occupancy(List<ResourceSet.Share> shares, boolean exclusive) {
  static final Occupancy NOTHING = new Occupancy(List.of(), false);

  public static Occupancy of(ResourceSet resources, Jobspec jobspec) {
    return new Occupancy(resources.shares(), jobspec.request().exclusive());
  }

  static Occupancy suspended(ResourceSet resources, boolean swapped) {
    return new Occupancy(
        resources.shares().stream()
            .map(
                share ->
                    new ResourceSet.Share(
                        share.rank(),
                        share.host(),
                        IdSet.EMPTY,
                        share.gpus(),
                        swapped ? 0 : share.memoryBytes()))
            .toList(),
        false);
  }
}
