package dev.daybook.scheduler.plan;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.match.Placement;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A claim on parts of some nodes, from one instant up to another. Each is equal only to itself. */
public final class Span {
  /**
   * When a job with no time limit is taken to end: after any that has one. A span that lasts until
   * {@link Timestamp#NEVER} is not expected to end at all.
   */
  public static final Timestamp SOME_DAY = new Timestamp(Long.MAX_VALUE / 2);

  static final int FILED = -1;

  /** What a span takes of one node. Each is equal only to itself. */
  public static final class Part {
    private final Span span;
    private final Node node;
    private final Capacity amount;
    private final ResourceSet.@Nullable Share share;

    private Part(Span span, Node node, Capacity amount, ResourceSet.@Nullable Share share) {
      this.span = span;
      this.node = node;
      this.amount = amount;
      this.share = share;
    }

    Span span() {
      return span;
    }

    public Node node() {
      return node;
    }

    Capacity amount() {
      return amount;
    }

    /** Which cores and GPUs, where that is settled. */
    public ResourceSet.@Nullable Share share() {
      return share;
    }
  }

  private final Timestamp start;
  private final Timestamp end;
  private final boolean exclusive;
  private final ResourceGraph graph;
  private List<ResourceSet.Share> shares = List.of();

  /** A job's are made from its shares when they are first asked for. */
  private @Nullable List<Part> parts;

  private Set<Long> exemptUsers = Set.of();
  private int @Nullable [] ranks;
  private boolean window;
  private @Nullable JobId job;
  private @Nullable Preemptibility concession;

  /** Orders spans that end together, the same way on every run. */
  long serial;

  /** Where {@link SpanIndex} keeps it until it is filed. */
  int unfiledAt = FILED;

  private Span(ResourceGraph graph, Timestamp start, Timestamp end, boolean exclusive) {
    this.graph = graph;
    this.start = start;
    this.end = end;
    this.exclusive = exclusive;
  }

  /**
   * Exact resources of a job: ones that it has now if the start is the epoch, or else will have.
   */
  public static Span of(
      ResourceGraph graph,
      JobId job,
      Occupancy occupancy,
      Timestamp start,
      Timestamp end,
      @Nullable Preemptibility concession) {
    Span span = new Span(graph, start, end, occupancy.exclusive());
    span.job = job;
    span.concession = concession;
    span.shares = occupancy.shares();
    return span;
  }

  /** A span for what housekeeping holds. It belongs to no job, so it cannot be preempted. */
  static Span housekeeping(ResourceGraph graph, Occupancy occupancy, Timestamp end) {
    Span span = new Span(graph, Timestamp.EPOCH, end, occupancy.exclusive());
    span.shares = occupancy.shares();
    return span;
  }

  /** What a waiting job is promised. */
  static Span booked(ResourceGraph graph, Placement placement, Timestamp start, Timestamp end) {
    Span span = new Span(graph, start, end, placement.demand().isExclusive());
    for (Placement.Pick pick : placement.picks()) {
      span.parts()
          .add(new Part(span, pick.node(), placement.demand().unit().times(pick.units()), null));
    }
    return span;
  }

  /** A maintenance window. */
  static Span window(ResourceGraph graph, ClusterEvent.Reservation reservation) {
    Span span = new Span(graph, reservation.start(), reservation.end(), true);
    span.window = true;
    span.exemptUsers = Set.copyOf(reservation.users());
    graph.named(Hostlist.expand(reservation.nodelist())).stream()
        .forEach(rank -> span.parts().add(new Part(span, graph.node(rank), Capacity.NONE, null)));
    return span;
  }

  public Timestamp start() {
    return start;
  }

  Timestamp end() {
    return end;
  }

  public List<Part> parts() {
    if (parts == null) {
      parts = new ArrayList<>(shares.size());
      for (ResourceSet.Share share : shares) {
        Node node = graph.find(share);
        if (node != null) {
          Capacity amount =
              new Capacity(share.cores().size(), share.gpus().size(), share.memoryBytes());
          parts.add(new Part(this, node, amount, share));
        }
      }
    }
    return parts;
  }

  /** The ranks of its parts. A search reads these far more often than the parts themselves. */
  int[] ranks() {
    if (ranks == null) {
      ranks = parts().stream().mapToInt(part -> part.node.rank()).toArray();
    }
    return ranks;
  }

  /** Only for a span of a job's exact resources. */
  public JobId job() {
    return requireNonNull(job);
  }

  @Nullable Preemptibility concession() {
    return concession;
  }

  boolean yieldsTo(Claim claim, Timestamp instant) {
    return concession != null
        && concession.tier() < claim.tier()
        && !concession.from().isAfter(instant);
  }

  boolean isWindow() {
    return window;
  }

  boolean isExclusive() {
    return exclusive;
  }

  /** Whether the resource graph has it already. */
  boolean isHeld() {
    return start.equals(Timestamp.EPOCH);
  }

  /** Whether it is of a job that its nodes list in {@link Node#jobs}. */
  boolean isOfTenant() {
    return job != null && isHeld();
  }

  boolean binds(long userid) {
    return exemptUsers.isEmpty() || !exemptUsers.contains(userid);
  }
}
