package dev.daybook.replay.usage;

import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.state.Housekeeping;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows a fold, and tells for how long so many cores were in each use. A job's event costs only
 * its own nodes.
 */
final class MachineMeter implements Observer {
  private record Counted(long allocated, CoreUse rest, long others) {}

  private final UsageSink sink;
  private final long[] cores = new long[CoreUse.values().length];
  private final Map<Node, Counted> counted = new HashMap<>();
  private final Map<JobId, Occupancy> housekeeping = new HashMap<>();
  private State state = new State();
  private IdSet reserved = IdSet.EMPTY;

  /** When a window next opens or closes, which has no event. */
  private Timestamp nextWindowEdge = Timestamp.NEVER;

  private Timestamp since = Timestamp.EPOCH;
  private Duration clockOffset = Duration.ZERO;

  MachineMeter(UsageSink sink) {
    this.sink = sink;
  }

  @Override
  public void begin(State start) {
    state = start;
    since = start.time();
    clockOffset = start.clockOffset();
    start.housekeeping().forEach((job, held) -> housekeeping.put(job, held.occupancy()));
    countAll();
  }

  /** A window's edge is met before the record that follows it changes the state. */
  @Override
  public void beforeRecord(Timestamp time) {
    while (!nextWindowEdge.isAfter(time)) {
      tellUpTo(nextWindowEdge);
      countAll();
    }
  }

  @Override
  @SuppressWarnings(
      "ReferenceEquality") // An occupancy is another object whenever the graph has changed.
  public void onJob(Job before, Job after, JobEvent event) {
    if (before.occupancy() != after.occupancy()) {
      tellUpTo(state.time());
      recount(before.occupancy());
      recount(after.occupancy());
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    tellUpTo(state.time());
    clockOffset = state.clockOffset();
    if (event instanceof ClusterEvent.NodeChange change) {
      change.ranks().stream().forEach(rank -> recount(state.resources().node(rank)));
    } else if (event instanceof ClusterEvent.HousekeepingStart start) {
      recountHousekeeping(start.job());
    } else if (event instanceof ClusterEvent.HousekeepingChange change) {
      recountHousekeeping(change.job());
    } else if (event instanceof ClusterEvent.ResourceDefine
        || event instanceof ClusterEvent.Reservation
        || event instanceof ClusterEvent.ReservationDelete) {
      countAll();
    }
  }

  void finish(Timestamp end) {
    beforeRecord(end);
    tellUpTo(end);
  }

  private void tellUpTo(Timestamp time) {
    if (time.isAfter(since)) {
      if (!counted.isEmpty()) {
        sink.machine(new Charge.Stretch(since.plus(clockOffset), time.plus(clockOffset)), cores);
      }
      since = time;
    }
  }

  private void recountHousekeeping(JobId job) {
    Housekeeping now = state.housekeeping().get(job);
    recount(now == null ? housekeeping.remove(job) : housekeeping.put(job, now.occupancy()));
    recount(housekeeping.get(job));
  }

  private void countAll() {
    reserved = IdSet.EMPTY;
    nextWindowEdge = Timestamp.NEVER;
    for (ClusterEvent.Reservation window : state.reservations().values()) {
      if (window.start().isAfter(since)) {
        nextWindowEdge = Timestamp.min(nextWindowEdge, window.start());
      } else if (window.end().isAfter(since)) {
        nextWindowEdge = Timestamp.min(nextWindowEdge, window.end());
        reserved = reserved.union(state.resources().named(Hostlist.expand(window.nodelist())));
      }
    }
    counted.clear();
    Arrays.fill(cores, 0);
    state.resources().nodes().forEach(this::recount);
  }

  private void recount(@Nullable Occupancy occupancy) {
    for (ResourceSet.Share share :
        occupancy == null ? List.<ResourceSet.Share>of() : occupancy.shares()) {
      Node node = state.resources().find(share);
      if (node != null) {
        recount(node);
      }
    }
  }

  /** Nodes that are excluded or shrunk are no part of the machine. */
  private void recount(Node node) {
    CoreUse rest =
        switch (node.state()) {
          case UP -> reserved.contains(node.rank()) ? CoreUse.RESERVED : CoreUse.IDLE;
          case DRAINED -> CoreUse.DRAINED;
          case DOWN -> CoreUse.DOWN;
          case EXCLUDED, SHRUNK -> null;
        };
    long free = node.free().cores();
    Counted now = rest == null ? null : new Counted(node.total().cores() - free, rest, free);
    add(now == null ? counted.remove(node) : counted.put(node, now), -1);
    add(now, +1);
  }

  private void add(@Nullable Counted node, int sign) {
    if (node != null) {
      cores[CoreUse.ALLOCATED.index()] += sign * node.allocated;
      cores[node.rest.index()] += sign * node.others;
    }
  }
}
