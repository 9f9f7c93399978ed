package dev.daybook.scheduler.plan;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How much room the spans on one node leave for one claim, over time. It counts its work on the
 * plan.
 */
final class NodeRoom {
  private final Plan plan;
  private final Claim claim;

  /**
   * The spans that a walk has passed the start of, and not yet the end. It is reused for each node.
   */
  private final List<Span.Part> open = new ArrayList<>();

  /**
   * What the last walk found, which holds for the next node too if that is like it and booked
   * alike.
   */
  private record Walk(long fingerprint, Inventory.Traits traits, Timestamp from, Timestamp found) {}

  private @Nullable Walk lastWalk;

  NodeRoom(Plan plan, Claim claim) {
    this.plan = plan;
    this.claim = claim;
  }

  /**
   * The units that a node can take from an instant to the claim's end. Room only shrinks when a
   * span starts.
   */
  long from(Node node, Timestamp from, Predicate<Span> conceded) {
    List<Span.Part> parts = plan.partsOn(node);
    Timestamp until = claim.endFrom(from);
    open.clear();
    // "Some day" may be any moment. Were jobs without limits let past such a booking, one after
    // another, its day would never come.
    int later = parts.size();
    while (claim.limit().isZero()
        && later > 0
        && parts.get(later - 1).span().start().equals(Span.SOME_DAY)) {
      openIfBinding(parts.get(--later), from);
    }
    int next = 0;
    long units = Long.MAX_VALUE;
    for (Timestamp instant = from; units > 0 && instant.isBefore(until); ) {
      for (; next < later && !parts.get(next).span().start().isAfter(instant); next++) {
        openIfBinding(parts.get(next), instant);
      }
      closeEndedBy(instant);
      units = Math.min(units, unitsLeft(node, conceded));
      instant = next < later ? parts.get(next).span().start() : Timestamp.NEVER;
    }
    plan.addWork(1 + next);
    return units;
  }

  /**
   * An instant before which the node's bookings leave no room for a unit of the claim. What is held
   * now, or might give way, counts for nothing here, so there may still be no room then.
   */
  Timestamp noneBefore(Node node, Timestamp from) {
    long fingerprint = plan.fingerprintOf(node);
    Walk walk = lastWalk;
    if (walk == null
        || walk.fingerprint != fingerprint
        || !walk.from.equals(from)
        || !walk.traits.equals(node.traits())) {
      walk = new Walk(fingerprint, node.traits(), from, walk(node, from));
      lastWalk = walk;
    }
    return walk.found;
  }

  private Timestamp walk(Node node, Timestamp from) {
    List<Span.Part> parts = plan.partsOn(node);
    Timestamp start = from;
    Timestamp until = claim.endFrom(start);
    open.clear();
    int next = 0;
    for (; next < parts.size() && parts.get(next).span().start().isBefore(until); next++) {
      Span span = parts.get(next).span();
      if (!span.isHeld()
          && !span.yieldsTo(claim, Span.SOME_DAY)
          && openIfBinding(parts.get(next), start)) {
        closeEndedBy(Timestamp.max(start, span.start()));
        while (!open.isEmpty() && unitsLeft(node, any -> false) == 0) {
          start = firstEnd();
          closeEndedBy(start);
        }
        until = claim.endFrom(start);
      }
    }
    plan.addWork(1 + next);
    return start;
  }

  private boolean openIfBinding(Span.Part part, Timestamp instant) {
    return part.span().end().isAfter(instant)
        && part.span().binds(claim.userid())
        && open.add(part);
  }

  private void closeEndedBy(Timestamp instant) {
    for (int at = open.size() - 1; at >= 0; at--) {
      if (!open.get(at).span().end().isAfter(instant)) {
        open.remove(at);
      }
    }
  }

  private Timestamp firstEnd() {
    Timestamp first = Timestamp.NEVER;
    for (Span.Part part : open) {
      first = Timestamp.min(first, part.span().end());
    }
    return first;
  }

  private long unitsLeft(Node node, Predicate<Span> conceded) {
    plan.addWork(open.size());
    Capacity free = node.total();
    for (Span.Part part : open) {
      Span span = part.span();
      boolean concedes = conceded.test(span);
      if (span.isExclusive() && !concedes) {
        return 0;
      }
      free =
          free.minus(
              concedes ? requireNonNull(span.concession()).kept(part.amount()) : part.amount());
    }
    return claim.demand().unitsIn(node, free, free.cores() == node.total().cores());
  }
}
