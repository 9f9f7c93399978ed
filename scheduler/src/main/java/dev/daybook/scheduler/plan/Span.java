package dev.daybook.scheduler.plan;

import dev.daybook.scheduler.match.Placement;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A claim on parts of some nodes, from one instant up to another. Each is equal only to itself. */
public final class Span {
  /**
   * When a job with no time limit is taken to end: after any that has one. A span that lasts until
   * {@link Timestamp#NEVER} is not expected to end at all.
   */
  public static final Timestamp SOME_DAY = new Timestamp(Long.MAX_VALUE / 2);

  public record Part(Span span, Node node, Capacity amount) {}

  private final Timestamp start;
  private final Timestamp end;
  private final boolean exclusive;
  private final Set<Long> exemptUsers;
  private final List<Part> parts = new ArrayList<>(1);

  /** Orders spans that end together, the same way on every run. */
  long serial;

  private Span(Timestamp start, Timestamp end, boolean exclusive, Set<Long> exemptUsers) {
    this.start = start;
    this.end = end;
    this.exclusive = exclusive;
    this.exemptUsers = exemptUsers;
  }

  /** What a job holds now. */
  public static Span held(ResourceGraph graph, Job job, Timestamp until) {
    Span span = new Span(Timestamp.EPOCH, until, job.jobspec().request().exclusive(), Set.of());
    for (ResourceSet.Share share : job.resources().shares()) {
      Node node = graph.find(share.host());
      if (node != null) {
        span.parts.add(
            new Part(
                span,
                node,
                new Capacity(share.cores().size(), share.gpus().size(), share.memoryBytes())));
      }
    }
    return span;
  }

  /** What a waiting job is promised. */
  static Span booked(Placement placement, Timestamp start, Timestamp end) {
    Span span = new Span(start, end, placement.demand().isExclusive(), Set.of());
    placement
        .picks()
        .forEach(
            pick ->
                span.parts.add(
                    new Part(span, pick.node(), placement.demand().unit().times(pick.units()))));
    return span;
  }

  /** A maintenance window. */
  public static Span window(ResourceGraph graph, ClusterEvent.Reservation reservation) {
    Span span =
        new Span(reservation.start(), reservation.end(), true, Set.copyOf(reservation.users()));
    graph.named(Hostlist.expand(reservation.nodelist())).stream()
        .forEach(rank -> span.parts.add(new Part(span, graph.node(rank), Capacity.NONE)));
    return span;
  }

  public Timestamp start() {
    return start;
  }

  public Timestamp end() {
    return end;
  }

  public List<Part> parts() {
    return parts;
  }

  boolean isExclusive() {
    return exclusive;
  }

  /** Whether the resource graph has it already. */
  boolean isHeld() {
    return start.equals(Timestamp.EPOCH);
  }

  boolean binds(long userid) {
    return exemptUsers.isEmpty() || !exemptUsers.contains(userid);
  }

  boolean covers(Timestamp instant) {
    return !start.isAfter(instant) && end.isAfter(instant);
  }
}
