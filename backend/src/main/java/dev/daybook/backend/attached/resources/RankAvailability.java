package dev.daybook.backend.attached.resources;

import dev.daybook.scheduler.command.AlignNodes;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.IdSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What Flux has said of its ranks. {@code resource.acquire} says which may have jobs, and {@code
 * resource.journal} why the others may not. Either may be ahead, so a rank that is not up, for no
 * reason yet known, is in doubt and is left as it was. Each update returns the ranks it touched.
 * Not thread-safe.
 */
final class RankAvailability {
  private final IdSet acquired;
  private final Map<Integer, String> drains = new HashMap<>();
  private IdSet up;
  private IdSet shrunk = IdSet.EMPTY;
  private IdSet offline = IdSet.EMPTY;
  private IdSet torpid = IdSet.EMPTY;

  /** Ranks that are not up, for which Flux gave no reason when it was asked. */
  private IdSet unexplained = IdSet.EMPTY;

  RankAvailability(IdSet acquired, IdSet up) {
    this.acquired = acquired;
    this.up = up;
  }

  IdSet acquired() {
    return acquired;
  }

  /** Takes a later response of {@code resource.acquire} (RFC 28). */
  IdSet update(Fields response) {
    IdSet raised = ids(response, "up");
    IdSet removed = ids(response, "shrink");
    IdSet lowered = ids(response, "down").union(removed);
    up = up.union(raised).minus(lowered);
    offline = offline.minus(raised);
    torpid = torpid.minus(raised);
    unexplained = unexplained.minus(raised);
    shrink(removed);
    return raised.union(lowered);
  }

  void shrink(IdSet ranks) {
    shrunk = shrunk.union(ranks);
  }

  /** Takes an event of {@code resource.journal} (RFC 44). */
  IdSet apply(String name, Fields context) {
    IdSet ranks = ids(context, "idset");
    switch (name) {
      case "online" -> offline = offline.minus(ranks);
      case "offline" -> offline = offline.union(ranks);
      case "lively" -> torpid = torpid.minus(ranks);
      case "torpid" -> torpid = torpid.union(ranks);
      case "drain" -> drain(ranks, reason(context), context.integer("overwrite", 0, 2, 0) > 0);
      case "undrain" -> ranks.stream().forEach(drains::remove);
      default -> {
        return IdSet.EMPTY;
      }
    }
    return ranks;
  }

  /** Ends the doubt about some ranks, by an answer of {@code resource.status}. */
  void settle(IdSet ranks, Fields status) {
    offline = offline.union(ids(status, "offline").intersect(ranks));
    torpid = torpid.union(ids(status, "torpid").intersect(ranks));
    Fields drained = status.optionalObject("drain");
    for (String key : drained.keys()) {
      drain(IdSet.parse(key).intersect(ranks), reason(drained.object(key)), true);
    }
    unexplained = unexplained.union(inDoubt(ranks));
  }

  IdSet inDoubt(IdSet ranks) {
    IdSet open =
        ranks
            .intersect(acquired)
            .minus(up)
            .minus(shrunk)
            .minus(offline)
            .minus(torpid)
            .minus(unexplained);
    return IdSet.of(open.stream().filter(rank -> !drains.containsKey(rank)).toArray());
  }

  /** The conditions of those of some ranks that are ours and are not in doubt. */
  Map<Integer, AlignNodes.Condition> conditions(IdSet ranks) {
    return ranks.intersect(acquired).minus(inDoubt(ranks)).stream()
        .boxed()
        .collect(
            Collectors.toMap(
                Function.identity(),
                rank ->
                    new AlignNodes.Condition(
                        shrunk.contains(rank), whyDown(rank), drains.get(rank))));
  }

  private @Nullable String whyDown(int rank) {
    if (up.contains(rank)) {
      return null;
    }
    if (offline.contains(rank)) {
      return "offline";
    }
    if (torpid.contains(rank)) {
      return "torpid";
    }
    return unexplained.contains(rank) ? "unavailable" : null;
  }

  private void drain(IdSet ranks, String reason, boolean overwrite) {
    unexplained = unexplained.minus(ranks);
    ranks.intersect(acquired).stream()
        .forEach(
            rank ->
                drains.merge(rank, reason, (old, next) -> overwrite || old.isEmpty() ? next : old));
  }

  static String reason(Fields context) {
    return context.text("reason", "");
  }

  static IdSet ids(Fields fields, String key) {
    return fields.parse(key, IdSet::parse, IdSet.EMPTY);
  }
}
