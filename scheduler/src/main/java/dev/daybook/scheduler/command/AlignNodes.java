package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Brings some nodes into line with what Flux says of them. It posts only the differences, so it may
 * be repeated. A drain of our own stands until Flux has reported one too.
 *
 * @param undrainReason why drains were lifted, if Flux said
 */
public record AlignNodes(Map<Integer, Condition> byRank, String undrainReason)
    implements Command<IdSet> {

  /**
   * What Flux says of one node.
   *
   * @param down the reason, or null if it is not down
   * @param drained the reason, or null if it is not drained
   */
  public record Condition(boolean shrunk, @Nullable String down, @Nullable String drained) {}

  private record Change(ClusterEventType type, String reason, int overwrite) {}

  /** No node passes through UP on its way from one kind of outage to another. */
  private static final List<ClusterEventType> ORDER =
      List.of(
          ClusterEventType.SHRINK,
          ClusterEventType.DRAIN,
          ClusterEventType.GROW,
          ClusterEventType.DOWN,
          ClusterEventType.UP,
          ClusterEventType.UNDRAIN);

  /** Replies with the ranks that it changed. */
  @Override
  public IdSet execute(CommandContext context) {
    Ledger ledger = context.ledger();
    ResourceGraph graph = context.state().resources();
    Map<Change, BitSet> changes =
        new TreeMap<>(
            Comparator.<Change>comparingInt(change -> ORDER.indexOf(change.type))
                .thenComparing(Change::reason)
                .thenComparingInt(Change::overwrite));
    BitSet changed = new BitSet();
    byRank.forEach(
        (rank, wanted) -> {
          for (Change change : changes(graph.node(rank).status(), wanted)) {
            changes.computeIfAbsent(change, unused -> new BitSet()).set(rank);
            changed.set(rank);
          }
        });
    changes.forEach(
        (change, bits) -> {
          ledger.endRecordIfFull();
          IdSet ranks = IdSet.from(bits);
          ledger.post(
              new ClusterEvent.NodeChange(
                  change.type,
                  ranks,
                  graph.nodelist(ranks),
                  change.reason,
                  change.overwrite,
                  ClusterEvent.NodeChange.BY_FLUX));
        });
    return IdSet.from(changed);
  }

  private List<Change> changes(NodeStatus status, Condition wanted) {
    List<Change> changes = new ArrayList<>();
    if (wanted.shrunk != (status.shrunk() != null)) {
      changes.add(
          wanted.shrunk
              ? new Change(ClusterEventType.SHRINK, "its broker was lost", 0)
              : new Change(ClusterEventType.GROW, "", 0));
    }
    if (!wanted.shrunk && wanted.down != null && status.down() == null) {
      changes.add(new Change(ClusterEventType.DOWN, wanted.down, 0));
    } else if (!wanted.shrunk && wanted.down == null && status.down() != null) {
      changes.add(new Change(ClusterEventType.UP, "", 0));
    }
    NodeStatus.Mark drain = status.drained();
    if (wanted.drained != null) {
      String reason = FreeText.cut(wanted.drained);
      if (drain == null || !status.drainedInFlux() || !drain.reason().equals(reason)) {
        changes.add(new Change(ClusterEventType.DRAIN, reason, drain == null ? 0 : 1));
      }
    } else if (status.drainedInFlux()) {
      changes.add(new Change(ClusterEventType.UNDRAIN, FreeText.cut(undrainReason), 0));
    }
    return changes;
  }
}
