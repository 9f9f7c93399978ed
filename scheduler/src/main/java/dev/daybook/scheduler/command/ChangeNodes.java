package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * One update of nodes' states, as in RFC 28. Replies with the ranks that it changed.
 *
 * @param targets for each change, an idset of ranks, a hostlist, or "all"
 * @param overwrite for a drain of drained nodes: 0 refuses, 1 replaces the reason, 2 the time too
 */
public record ChangeNodes(
    Caller caller, Map<ClusterEventType, String> targets, String reason, int overwrite)
    implements Command<IdSet> {
  /** Shrink goes first: it wins over down, which then finds nothing left to change. */
  private static final List<ClusterEventType> ORDER =
      List.of(
          ClusterEventType.SHRINK,
          ClusterEventType.GROW,
          ClusterEventType.UP,
          ClusterEventType.DOWN,
          ClusterEventType.DRAIN,
          ClusterEventType.UNDRAIN);

  private static final Pattern RANKS = Pattern.compile("[\\[\\]\\d,-]+");

  @Override
  public IdSet execute(CommandContext context) {
    caller.requireOwner();
    FreeText.checked("reason", reason);
    ResourceGraph graph = context.state().resources();
    Map<ClusterEventType, IdSet> named = new EnumMap<>(ClusterEventType.class);
    targets.forEach(
        (change, text) -> named.put(change, checked(graph, change, resolve(graph, text))));

    IdSet changed = IdSet.EMPTY;
    for (ClusterEventType change : ORDER) {
      IdSet ranks =
          where(graph, named.getOrDefault(change, IdSet.EMPTY), status -> affects(change, status));
      if (!ranks.isEmpty()) {
        context
            .ledger()
            .post(
                new ClusterEvent.NodeChange(
                    change, ranks, graph.nodelist(ranks), reason, overwrite, caller.userid()));
        changed = changed.union(ranks);
      }
    }
    return changed;
  }

  private static boolean affects(ClusterEventType change, NodeStatus status) {
    return switch (change) {
      case UP -> status.down() != null;
      case DOWN -> !status.isLost();
      case SHRINK -> status.shrunk() == null;
      case GROW -> status.shrunk() != null;
      case UNDRAIN -> status.drained() != null;
      default -> true;
    };
  }

  private IdSet checked(ResourceGraph graph, ClusterEventType change, IdSet ranks) {
    if (change == ClusterEventType.DRAIN && overwrite == 0) {
      refuse(
          graph,
          ranks,
          status -> status.drained() != null && !status.drained().reason().isEmpty(),
          "already drained");
    } else if (change == ClusterEventType.UNDRAIN && overwrite == 0) {
      refuse(graph, ranks, status -> status.drained() == null, "not drained");
    } else if (change == ClusterEventType.UP) {
      refuse(
          graph, ranks, status -> status.shrunk() != null, "removed by shrink; use resource grow");
    }
    return ranks;
  }

  private static void refuse(
      ResourceGraph graph, IdSet ranks, Predicate<NodeStatus> test, String problem) {
    IdSet culprits = where(graph, ranks, test);
    if (!culprits.isEmpty()) {
      throw new Rejection(
          Rejection.Kind.CONFLICT,
          (culprits.size() == 1 ? "rank " : "ranks ") + culprits + " " + problem);
    }
  }

  private static IdSet where(ResourceGraph graph, IdSet ranks, Predicate<NodeStatus> test) {
    return IdSet.of(ranks.stream().filter(rank -> test.test(graph.node(rank).status())).toArray());
  }

  /** The ranks that some targets name. Every one must be in the inventory. */
  public static IdSet resolve(ResourceGraph graph, String targets) {
    try {
      IdSet ranks =
          targets.equals("all")
              ? graph.all()
              : RANKS.matcher(targets).matches()
                  ? IdSet.parse(targets)
                  : ranksOf(graph, Hostlist.expand(targets));
      if (ranks.isEmpty()) {
        throw new FormatException("no node is named");
      }
      if (!graph.all().containsAll(ranks)) {
        throw new FormatException(
            "no node has rank "
                + ranks.minus(graph.all()).first()
                + "; the ranks are "
                + graph.all());
      }
      return ranks;
    } catch (FormatException e) {
      throw Rejection.invalid("targets: " + e.getMessage());
    }
  }

  private static IdSet ranksOf(ResourceGraph graph, List<String> hosts) {
    for (String host : hosts) {
      if (graph.named(List.of(host)).isEmpty()) {
        throw new FormatException(
            "no node is named " + FormatException.quote(host) + "; see resource list");
      }
    }
    return graph.named(hosts);
  }
}
