package dev.daybook.scheduler.plan;

import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** The spans on each node of one resource graph. */
public final class Plan {
  private final ResourceGraph graph;
  private final List<List<Span.Part>> byRank = new ArrayList<>();

  /** For each rank, how many of its spans the graph does not know of. Mostly none. */
  private final int[] bookings;

  /** The spans whose end is known. These are the only instants at which room is made. */
  private final NavigableSet<Span> byEnd =
      new TreeSet<>(Comparator.comparing(Span::end).thenComparingLong(span -> span.serial));

  private long serials;

  public Plan(ResourceGraph graph) {
    this.graph = graph;
    this.bookings = new int[graph.all().isEmpty() ? 0 : graph.all().last() + 1];
    while (byRank.size() < bookings.length) {
      byRank.add(new ArrayList<>());
    }
  }

  public void add(Span span) {
    span.serial = ++serials;
    for (Span.Part part : span.parts()) {
      byRank.get(part.node().rank()).add(part);
      bookings[part.node().rank()] += span.isHeld() ? 0 : 1;
    }
    if (span.end().isBefore(Span.SOME_DAY)) {
      byEnd.add(span);
    }
  }

  public void remove(Span span) {
    for (Span.Part part : span.parts()) {
      byRank.get(part.node().rank()).removeIf(other -> other.span() == span);
      bookings[part.node().rank()] -= span.isHeld() ? 0 : 1;
    }
    byEnd.remove(span);
  }

  /** How many units a node can take from now to the claim's end, without touching any booking. */
  public long roomNow(Claim claim, Node node, Timestamp now) {
    long units = claim.demand().unitsNow(node);
    return units == 0 || !isBooked(node) ? units : Math.min(units, room(claim, node, now));
  }

  /** The earliest span that a claim could have, if it cannot start now. It is not yet added. */
  public Optional<Span> earliest(Claim claim, Timestamp now) {
    return new EarliestStart(this, graph, claim, now).find(byEnd);
  }

  boolean isBooked(Node node) {
    return bookings[node.rank()] > 0;
  }

  /** Room only shrinks when a span starts, so those are the only later instants to look at. */
  long room(Claim claim, Node node, Timestamp from) {
    Timestamp until = claim.endFrom(from);
    long units = roomAt(claim, node, from);
    for (Span.Part part : byRank.get(node.rank())) {
      Timestamp start = part.span().start();
      if (units > 0 && start.isAfter(from) && start.isBefore(until)) {
        units = Math.min(units, roomAt(claim, node, start));
      }
    }
    return units;
  }

  private long roomAt(Claim claim, Node node, Timestamp instant) {
    Capacity free = node.total();
    for (Span.Part part : byRank.get(node.rank())) {
      Span span = part.span();
      // "Some day" may be any moment. Were jobs without limits let past such a booking, one after
      // another, its day would never come.
      boolean impending = claim.limit().isZero() && span.start().equals(Span.SOME_DAY);
      if ((impending || span.covers(instant)) && span.binds(claim.userid())) {
        if (span.isExclusive() || claim.demand().isExclusive()) {
          return 0;
        }
        free = free.minus(part.amount());
      }
    }
    return claim.demand().isExclusive()
        ? claim.demand().unitsWhenIdle(node)
        : claim.demand().unitsIn(free);
  }
}
