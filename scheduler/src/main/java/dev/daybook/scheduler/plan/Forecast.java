package dev.daybook.scheduler.plan;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.state.Housekeeping;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the plan in step with what jobs and housekeeping hold, and with maintenance windows. */
public final class Forecast implements AllocationManager {
  /** CLEANUP and housekeeping are about to end. After this long, that is no longer counted on. */
  private static final Duration STUCK_AFTER = Duration.ofSeconds(30);

  private final Ledger ledger;
  private final Config config;
  private final Plan plan;
  private final Map<JobId, Span> held = new HashMap<>();
  private final Map<String, Span> windows = new HashMap<>();
  private final Map<JobId, Span> housekept = new HashMap<>();
  private final Deadlines<JobId> housekeepingEnds;
  private final Deadlines<JobId> cleanups;
  private final Deadlines<String> windowEnds;
  private final Deadlines<JobId> becomePreemptible;
  private long changes;

  public Forecast(Ledger ledger, Config config) {
    this.config = config;
    this.becomePreemptible = new Deadlines<>(ledger);
    this.ledger = ledger;
    this.plan = new Plan(ledger.state().resources(), config);
    this.cleanups = new Deadlines<>(ledger);
    this.windowEnds = new Deadlines<>(ledger);
    this.housekeepingEnds = new Deadlines<>(ledger);
    ledger.state().housekeeping().keySet().forEach(this::planHousekeeping);
    ledger.state().reservations().values().forEach(this::addWindow);
  }

  public Plan plan() {
    return plan;
  }

  /** Goes up whenever room is made, or an end moves. A new allocation is neither. */
  public long changes() {
    return changes;
  }

  /** Says that a job which could not start might now, for a reason that the plan does not hold. */
  public void noteChange() {
    changes++;
  }

  /** Why resources that were chosen a while ago should not be given now, if there is a reason. */
  public @Nullable String obstacle(Job job, ResourceSet chosen) {
    if (!ledger.state().endOfInstance().isAfter(ledger.now())) {
      return "the Flux instance has expired";
    }
    Timestamp until = chosen.expiration().plus(chosen.start().until(ledger.now()));
    for (ResourceSet.Share share : chosen.shares()) {
      Node node = ledger.state().resources().node(share.rank());
      if (node.state() != NodeState.UP) {
        return node.name() + " is " + node.state().label();
      }
      if (!windows.isEmpty()
          && plan.windowsMet(node, job.userid(), ledger.now(), until).findAny().isPresent()) {
        return node.name() + " is reserved for maintenance";
      }
    }
    return null;
  }

  /**
   * The first instant from one on at which a suspended job can go on without running into a
   * maintenance window. One that it was going to run into anyway stops it only while it lasts.
   */
  public Timestamp clearOfWindows(Job job, Timestamp from) {
    if (windows.isEmpty()) {
      return from;
    }
    Timestamp suspendedAt = requireNonNull(job.interruption().suspendedAt());
    Timestamp clear = from;
    for (Timestamp tried = Timestamp.EPOCH; clear.isAfter(tried); ) {
      Timestamp start = clear;
      tried = start;
      clear =
          job.resources().shares().stream()
              .flatMap(share -> Stream.ofNullable(ledger.state().resources().find(share)))
              .flatMap(
                  node ->
                      plan.windowsMet(
                          node,
                          job.userid(),
                          start,
                          job.expiration().plus(suspendedAt.until(start))))
              .filter(
                  window ->
                      !window.start().isAfter(start) || !window.start().isBefore(job.expiration()))
              .map(Span::end)
              .reduce(start, Timestamp::max);
    }
    return clear;
  }

  @Override
  public void recover(Job job) {
    if (job.occupancy() != null || job.hold() != null) {
      hold(job, expectedEnd(job));
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    boolean mayMatter =
        switch (event.type()) {
          case DISPATCH, DISPATCH_REJECT, RESOURCE_UPDATE, PREEMPT, SUSPEND, RESUME, FREE -> true;
          // A job can be preempted only once it has started.
          case START -> config.highestTier() > 0;
          default -> before.state() != after.state();
        };
    if (mayMatter) {
      if (before.occupancy() != null || before.hold() != null) {
        release(after.id());
      }
      recover(after);
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event.type() == ClusterEventType.RESERVATION_ADD) {
      addWindow((ClusterEvent.Reservation) event);
    } else if (event.type() == ClusterEventType.RESERVATION_DELETE) {
      String name = ((ClusterEvent.ReservationDelete) event).name();
      plan.remove(requireNonNull(windows.remove(name)));
      windowEnds.clear(name);
    } else if (event instanceof ClusterEvent.HousekeepingStart start) {
      planHousekeeping(start.job());
    } else if (event instanceof ClusterEvent.HousekeepingChange change) {
      planHousekeeping(change.job());
    }
    changes++;
  }

  private void planHousekeeping(JobId id) {
    Optional.ofNullable(housekept.remove(id)).ifPresent(plan::remove);
    housekeepingEnds.clear(id);
    Housekeeping housekeeping = ledger.state().housekeeping().get(id);
    if (housekeeping != null) {
      Timestamp stuck = housekeeping.started().plus(STUCK_AFTER);
      boolean isStuck = !stuck.isAfter(ledger.now());
      Span span =
          Span.housekeeping(
              ledger.state().resources(),
              housekeeping.occupancy(),
              isStuck ? Timestamp.NEVER : housekeeping.started());
      housekept.put(id, span);
      plan.add(span);
      housekeepingEnds.set(id, isStuck ? Timestamp.NEVER : stuck);
    }
    changes++;
  }

  @Override
  public Timestamp due() {
    return Timestamp.min(
        Timestamp.min(becomePreemptible.earliest(), housekeepingEnds.earliest()),
        Timestamp.min(cleanups.earliest(), windowEnds.earliest()));
  }

  @Override
  public void work() {
    becomePreemptible.drain(ledger.now(), id -> noteChange());
    housekeepingEnds.drain(ledger.now(), this::planHousekeeping);
    windowEnds.drain(
        ledger.now(),
        name -> ledger.post(new ClusterEvent.ReservationDelete(name, "ended", ledger.owner())));
    cleanups.drain(
        ledger.now(),
        id -> {
          release(id);
          hold(ledger.state().job(id), Timestamp.NEVER);
        });
  }

  private void hold(Job job, Timestamp until) {
    Preemptibility concession =
        until.equals(Timestamp.NEVER) ? null : Preemptibility.of(job, config);
    ResourceGraph graph = ledger.state().resources();
    Occupancy occupancy = job.occupancy();
    Span span =
        occupancy != null
            ? Span.of(graph, job.id(), occupancy, Timestamp.EPOCH, until, concession)
            : Span.of(
                graph,
                job.id(),
                Occupancy.of(requireNonNull(job.hold()).resources(), job.jobspec()),
                ledger.now(),
                until,
                null);
    if (concession != null && concession.from().isAfter(ledger.now())) {
      becomePreemptible.set(job.id(), concession.from());
    }
    held.put(job.id(), span);
    plan.add(span);
    if (job.state() == JobState.CLEANUP) {
      cleanups.set(job.id(), until.plus(STUCK_AFTER));
    }
  }

  private void release(JobId id) {
    plan.remove(requireNonNull(held.remove(id)));
    cleanups.clear(id);
    becomePreemptible.clear(id);
    changes++;
  }

  private void addWindow(ClusterEvent.Reservation reservation) {
    Span span = Span.window(ledger.state().resources(), reservation);
    windows.put(reservation.name(), span);
    plan.add(span);
    windowEnds.set(reservation.name(), reservation.end());
  }

  /** What a suspended job keeps is not counted on until it runs again. */
  private static Timestamp expectedEnd(Job job) {
    if (job.state() == JobState.CLEANUP) {
      return requireNonNull(job.entered(JobState.CLEANUP));
    }
    Timestamp expiration =
        job.hold() != null ? job.hold().resources().expiration() : job.expiration();
    return job.isSuspended() ? Timestamp.NEVER : Timestamp.min(expiration, Span.SOME_DAY);
  }
}
