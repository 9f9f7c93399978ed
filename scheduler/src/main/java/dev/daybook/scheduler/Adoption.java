package dev.daybook.scheduler;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Gate;
import dev.daybook.scheduler.core.JournalClock;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobMachine;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.state.Housekeeping;
import dev.daybook.statemachine.state.QueueStatus;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Journals what Flux's own job manager did while Daybook was away, each event at the time that it
 * happened. It comes before the engine is made, which then takes up the jobs like any others.
 */
public final class Adoption {
  /**
   * What there is to take over.
   *
   * @param jobs for each job, the events that the journal lacks
   * @param purged the journal's jobs that Flux has since removed
   * @param queues the states that Flux left its queues in
   */
  public record History(
      Map<JobId, List<Job.Logged>> jobs, Set<JobId> purged, Map<String, QueueStatus> queues) {}

  private record Step(Timestamp time, JobId job, JobEvent event) {}

  private final State state;
  private final Ledger ledger;
  private final Consumer<String> warnings;

  private Adoption(State state, Log log, long owner, Consumer<String> warnings) {
    this.state = state;
    this.ledger = new Ledger(state, log, new Gate(), owner, false);
    this.warnings = warnings;
  }

  /** A crash may keep only a part of it. The rest is then found again. */
  public static void post(
      History history,
      State state,
      Config config,
      Log log,
      Clock clock,
      long owner,
      Consumer<String> warnings) {
    Adoption adoption = new Adoption(state, log, owner, warnings);
    adoption.replay(inOrder(history, state.clockOffset()), config.inventory());
    adoption.beginRecord(new JournalClock(clock, state).now());
    history.purged().forEach(adoption::purge);
    history.queues().forEach(adoption::setQueue);
    for (Job job : state.cutJobs()) {
      adoption.failIfStuck(job);
    }
    adoption.ledger.endRecord();
  }

  private static List<Step> inOrder(History history, Duration clockOffset) {
    List<Step> steps = new ArrayList<>();
    history
        .jobs()
        .forEach(
            (id, events) -> {
              Timestamp time = Timestamp.EPOCH;
              for (Job.Logged dated : events) {
                Job.Logged logged = dated.shifted(clockOffset.negated());
                time = Timestamp.max(time, logged.time());
                steps.add(new Step(time, id, logged.event()));
              }
            });
    steps.sort(Comparator.comparing(Step::time));
    return steps;
  }

  private void beginRecord(Timestamp time) {
    ledger.endRecord();
    ledger.beginRecord(time);
  }

  private void replay(List<Step> steps, Inventory nodes) {
    if (!steps.isEmpty() && state.resources().inventory().hosts().isEmpty()) {
      beginRecord(steps.get(0).time);
      ledger.post(new ClusterEvent.ResourceDefine(nodes));
    }
    for (Step step : steps) {
      beginRecord(step.time);
      Job job = state.jobs().find(step.job);
      // Flux may have gone on from an older state of the job than the journal has.
      if (job == null ? step.event instanceof JobEvent.Submit : prepare(job, step.event)) {
        ledger.post(step.job, step.event);
      }
    }
  }

  /** Posts what an event presumes, and returns whether it can then happen. */
  private boolean prepare(Job job, JobEvent event) {
    JobEventType type = event.type();
    if (type == JobEventType.CLEAN && job.state().isActive()) {
      endUnlessEnding(job, "Flux's own job manager ended it");
      free(job.id());
    } else if (job.state() == JobState.NEW
        && (type == JobEventType.DEPEND || type == JobEventType.URGENCY)) {
      // Flux 0.40 and earlier have no validate.
      ledger.post(job.id(), JobEvent.Plain.VALIDATE);
    }
    try {
      Job after = JobMachine.apply(state.job(job.id()), ledger.now(), event);
      if (type == JobEventType.ALLOC) {
        makeRoomFor(requireNonNull(after.occupancy()));
      }
      return true;
    } catch (IllegalEventException pastThat) {
      return false;
    }
  }

  /** Flux knew nothing of our housekeeping, and its logs can show a core in two jobs at once. */
  private void makeRoomFor(Occupancy wanted) {
    if (state.resources().hasRoomFor(wanted, node -> true)) {
      return;
    }
    for (Housekeeping held : List.copyOf(state.housekeeping().values())) {
      ledger.post(held.change(ClusterEventType.HOUSEKEEPING_RELEASE, held.held(), ""));
    }
    for (ResourceSet.Share share : wanted.shares()) {
      Node node = state.resources().find(share);
      Occupancy part = new Occupancy(List.of(share), wanted.exclusive());
      for (JobId other : node == null ? List.<JobId>of() : node.jobs()) {
        if (!state.resources().hasRoomFor(part, any -> true)) {
          Job holder = state.job(other);
          ledger.post(
              other,
              holder.state().isRunning() ? JobEvent.Plain.DISPLACE : JobEvent.Plain.FLUX_RESTART);
        }
      }
    }
  }

  private void purge(JobId id) {
    ledger.endRecordIfFull();
    if (state.job(id).state().isActive()) {
      endUnlessEnding(
          state.job(id),
          "Flux's own job manager ended it and purged it, so its result is not known");
      free(id);
      ledger.post(id, JobEvent.Plain.CLEAN);
    }
    ledger.post(id, JobEvent.Plain.PURGE);
  }

  private void endUnlessEnding(Job job, String note) {
    if (job.state() != JobState.CLEANUP) {
      ledger.raise(job.id(), "adopt", JobEvent.Raised.FATAL, note);
    }
  }

  private void free(JobId id) {
    if (state.job(id).holdsResources()) {
      ledger.post(id, JobEvent.Plain.FREE);
    }
  }

  private void setQueue(String name, QueueStatus wanted) {
    QueueStatus known = state.queue(name);
    boolean isNew = !state.hasChanged(name);
    if (isNew || !reasonOf(known.stopped()).equals(reasonOf(wanted.stopped()))) {
      post(wanted.stopped(), ClusterEventType.QUEUE_START, name);
    }
    if (!reasonOf(known.disabled()).equals(reasonOf(wanted.disabled()))) {
      post(wanted.disabled(), ClusterEventType.QUEUE_ENABLE, name);
    }
  }

  private static Optional<String> reasonOf(ClusterEvent.@Nullable QueueChange change) {
    return Optional.ofNullable(change).map(ClusterEvent.QueueChange::reason);
  }

  private void post(
      ClusterEvent.@Nullable QueueChange change, ClusterEventType otherwise, String queue) {
    ledger.post(
        change != null
            ? change
            : new ClusterEvent.QueueChange(otherwise, queue, "", ledger.owner()));
  }

  /** Fails a job that nothing in Daybook would ever move on. */
  private void failIfStuck(Job job) {
    ledger.endRecordIfFull();
    if (job.state() == JobState.NEW) {
      ledger.post(job.id(), JobEvent.Plain.VALIDATE);
    }
    Optional<String> problem = problemOf(state.job(job.id()));
    if (problem.isPresent()) {
      warnings.accept("Job " + job.id().f58Plain() + " has failed, since " + problem.get());
      ledger.raise(job.id(), "adopt", JobEvent.Raised.FATAL, problem.get());
    }
  }

  private Optional<String> problemOf(Job job) {
    if (job.state() == JobState.RUN && !job.holdsResources()) {
      return Optional.of("Flux gave its resources to another job");
    }
    return (job.state() == JobState.DEPEND ? job.openDependencies() : List.<String>of())
        .stream()
            .filter(description -> !canBeMet(description))
            .findFirst()
            .map(
                description ->
                    "Daybook cannot follow its dependency " + FormatException.quote(description));
  }

  private boolean canBeMet(String description) {
    return Prerequisite.parse(description)
        .filter(
            prerequisite ->
                !prerequisite.namesJob()
                    || Prerequisite.antecedentOf(description).map(state.jobs()::find).isPresent())
        .isPresent();
  }
}
