package dev.daybook.scheduler.plan;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.match.Vacancy;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The spans on each node of one resource graph. */
public final class Plan {
  private static final long FILING_COST = 8;

  private final ResourceGraph graph;
  private final SpanIndex spans = new SpanIndex();

  /** The jobs' spans that a higher tier could take, now or later. */
  private final Set<Span> conceding = new LinkedHashSet<>();

  private final Config config;
  private long work;

  Plan(ResourceGraph graph, Config config) {
    this.config = config;
    this.graph = graph;
    spans.makeRoomFor(graph.all().isEmpty() ? 0 : graph.all().last() + 1);
  }

  /** How much has been done with the plan so far, in looks at one span on one node. */
  public long work() {
    return work;
  }

  public void addWork(long looks) {
    work += looks;
  }

  public void add(Span span) {
    spans.add(span);
    work += span.isOfTenant() ? 1 : FILING_COST * span.parts().size();
    if (span.isHeld() && span.concession() != null) {
      conceding.add(span);
    }
  }

  public void remove(Span span) {
    spans.remove(span);
    work += span.isOfTenant() ? 1 : FILING_COST * span.parts().size();
    if (span.concession() != null) {
      conceding.remove(span);
    }
  }

  /** How many units a node can take from now to the claim's end, without touching any booking. */
  public long roomNow(Claim claim, Node node, Timestamp now) {
    work++;
    long units = claim.demand().unitsNow(node);
    return units == 0 || !isBooked(node)
        ? units
        : Math.min(
            units, room(claim, node, now, span -> !span.isHeld() && span.yieldsTo(claim, now)));
  }

  /** How many units of a claim a node could take now, if some jobs were preempted. */
  public long roomWithout(Claim claim, Node node, Timestamp now, Set<Span> victims) {
    long units = claim.demand().unitsIn(node, vacancyWithout(node, victims));
    return units == 0 || !isBooked(node)
        ? units
        : Math.min(
            units,
            room(
                claim,
                node,
                now,
                span -> span.isHeld() ? victims.contains(span) : span.yieldsTo(claim, now)));
  }

  /** What would be free on a node now, were some jobs preempted. */
  public Vacancy vacancyWithout(Node node, Set<Span> victims) {
    work += FILING_COST * spans.on(node).size();
    Vacancy vacancy = Vacancy.whenEmpty(node);
    for (Span.Part part : spans.on(node)) {
      Span span = part.span();
      ResourceSet.Share share = part.share();
      if (share != null && victims.contains(span)) {
        Capacity kept = requireNonNull(span.concession()).kept(part.amount());
        vacancy =
            vacancy.minus(
                IdSet.EMPTY, kept.gpus() > 0 ? share.gpus() : IdSet.EMPTY, kept.memoryBytes());
      } else if (share != null && span.isHeld()) {
        vacancy =
            vacancy.minus(
                span.isExclusive() ? node.traits().cores() : share.cores(),
                share.gpus(),
                share.memoryBytes());
      }
    }
    return vacancy;
  }

  /** The spans of the jobs that a claim could preempt now. */
  public List<Span> displaceableBy(Claim claim, Timestamp now) {
    work += FILING_COST * conceding.size();
    return claim.tier() == 0
        ? List.of()
        : conceding.stream().filter(span -> span.yieldsTo(claim, now)).toList();
  }

  public int tierOf(Job job) {
    return config.tierOf(job);
  }

  /** When the other jobs that are in the way of some exact resources are expected to have ended. */
  public Timestamp clearAt(JobId job, Occupancy wanted, Timestamp now) {
    Timestamp clear = now;
    for (Span.Part want : Span.of(graph, job, wanted, now, now, null).parts()) {
      IdSet cores = requireNonNull(want.share()).cores();
      boolean needsAllGone =
          wanted.exclusive() || want.amount().memoryBytes() > want.node().free().memoryBytes();
      for (Span.Part part : spans.on(want.node())) {
        // A suspended job's return concedes although it is not held. Its turn is not waited for.
        boolean isThere =
            part.amount().cores() > 0 && (part.span().isHeld() || part.span().concession() == null);
        if (part.share() != null
            && isThere
            && (needsAllGone
                || part.span().isExclusive()
                || part.share().cores().intersects(cores))) {
          clear = Timestamp.max(clear, part.span().end());
        }
      }
    }
    return clear;
  }

  /** The maintenance windows on a node that a user's job would run into. */
  Stream<Span> windowsMet(Node node, long userid, Timestamp from, Timestamp until) {
    return spans.on(node).stream()
        .map(Span.Part::span)
        .filter(
            span ->
                span.isWindow()
                    && span.start().isBefore(until)
                    && span.end().isAfter(from)
                    && span.binds(userid));
  }

  /**
   * The earliest span that a claim could have, if it cannot start now, counting on the jobs that it
   * could preempt by then. It is not yet added.
   */
  public Optional<Span> earliest(Claim claim, Timestamp now) {
    Stream<EarliestStart.Opening> openings =
        spans.byEnd().stream().map(span -> new EarliestStart.Opening(span.end(), span));
    if (claim.tier() > 0 && !conceding.isEmpty()) {
      openings =
          Stream.concat(
                  openings,
                  conceding.stream()
                      .filter(span -> span.yieldsTo(claim, Span.SOME_DAY))
                      .map(
                          span ->
                              new EarliestStart.Opening(
                                  Timestamp.max(now, requireNonNull(span.concession()).from()),
                                  span)))
              .sorted(Comparator.comparing(EarliestStart.Opening::time));
    }
    return new EarliestStart(this, graph, claim, now).find(openings.iterator());
  }

  boolean isBooked(Node node) {
    return spans.isBooked(node);
  }

  long fingerprintOf(Node node) {
    return spans.fingerprintOf(node);
  }

  List<Span.Part> partsOn(Node node) {
    return spans.on(node);
  }

  private long room(Claim claim, Node node, Timestamp from, Predicate<Span> conceded) {
    return new NodeRoom(this, claim).from(node, from, conceded);
  }
}
