package dev.daybook.statemachine.resource;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * What events have said of a host. It follows the name, whatever rank the configuration gives.
 *
 * @param drainedInFlux whether it is drained, and its last drain was one that Flux reported
 */
public record NodeStatus(
    @Nullable Mark drained, @Nullable Mark down, @Nullable Mark shrunk, boolean drainedInFlux) {
  static final NodeStatus HEALTHY = new NodeStatus(null, null, null, false);

  public record Mark(Timestamp since, String reason) {}

  NodeStatus after(Timestamp time, ClusterEvent.NodeChange change) {
    Mark mark = new Mark(time, change.reason());
    return switch (change.type()) {
      case UP -> new NodeStatus(drained, null, shrunk, drainedInFlux);
      case DOWN -> isLost() ? this : new NodeStatus(drained, mark, null, drainedInFlux);
      case DRAIN ->
          new NodeStatus(drainedAgain(mark, change.overwrite()), down, shrunk, change.isByFlux());
      case UNDRAIN -> new NodeStatus(null, down, shrunk, false);
      case SHRINK -> shrunk != null ? this : new NodeStatus(drained, null, mark, drainedInFlux);
      case GROW -> new NodeStatus(drained, down, null, drainedInFlux);
      default -> throw new IllegalArgumentException(change.eventName() + " is not about nodes");
    };
  }

  private Mark drainedAgain(Mark mark, int overwrite) {
    if (drained == null || overwrite >= 2) {
      return mark;
    }
    return overwrite == 1 || drained.reason().isEmpty()
        ? new Mark(drained.since(), mark.reason())
        : drained;
  }

  /** Whether jobs that were running on it are lost. */
  public boolean isLost() {
    return down != null || shrunk != null;
  }

  /** The mark that decides its state. */
  public @Nullable Mark decisive() {
    return shrunk != null ? shrunk : down != null ? down : drained;
  }
}
