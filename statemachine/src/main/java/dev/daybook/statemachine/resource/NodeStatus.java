package dev.daybook.statemachine.resource;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Timestamp;
import org.jspecify.annotations.Nullable;

/** What events have said of a host. It follows the name, whatever rank the configuration gives. */
public record NodeStatus(@Nullable Mark drained, @Nullable Mark down, @Nullable Mark shrunk) {
  static final NodeStatus HEALTHY = new NodeStatus(null, null, null);

  public record Mark(Timestamp since, String reason) {}

  NodeStatus after(Timestamp time, ClusterEvent.NodeChange change) {
    Mark mark = new Mark(time, change.reason());
    return switch (change.type()) {
      case UP -> new NodeStatus(drained, null, shrunk);
      case DOWN -> shrunk != null || down != null ? this : new NodeStatus(drained, mark, null);
      case DRAIN -> new NodeStatus(drainedAgain(mark, change.overwrite()), down, shrunk);
      case UNDRAIN -> new NodeStatus(null, down, shrunk);
      case SHRINK -> shrunk != null ? this : new NodeStatus(drained, null, mark);
      case GROW -> new NodeStatus(drained, down, null);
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
