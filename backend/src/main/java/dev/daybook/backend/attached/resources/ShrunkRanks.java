package dev.daybook.backend.attached.resources;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.IdSet;

/**
 * Finds, in the backlog of {@code resource.journal}, the ranks that the instance shrank by before
 * we came. The first answer of {@code resource.acquire} still lists them, and no later one removes
 * them. Not thread-safe.
 */
final class ShrunkRanks {
  private IdSet lost = IdSet.EMPTY;
  private boolean shrinks;

  void apply(String name, Fields context) {
    switch (name) {
      case "restart" -> lost = IdSet.EMPTY;
      // Configured nodes are expected back. Any others are gone for good.
      case "resource-define" -> shrinks |= !context.text("method").equals("configuration");
      case "offline" -> lost = lost.union(RankAvailability.ids(context, "idset"));
      case "online" -> lost = lost.minus(RankAvailability.ids(context, "idset"));
      default -> {}
    }
  }

  IdSet shrunk() {
    return shrinks ? lost : IdSet.EMPTY;
  }
}
