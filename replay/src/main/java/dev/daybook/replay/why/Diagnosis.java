package dev.daybook.replay.why;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.zone.LocalZone;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.match.Feasibility;
import dev.daybook.scheduler.rules.Obstacle;
import dev.daybook.scheduler.rules.Ruling;
import dev.daybook.scheduler.rules.StartRules;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.state.State;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says why a pending job is not running, at the instant that a fold has reached. It asks the
 * scheduler's own rules.
 */
final class Diagnosis {
  private static final int MAX_DEPENDENCIES = 4;

  /** How far down the queue to look for a job that stands in another's way. */
  private static final int MAX_AHEAD = 32;

  private static final Reason NOT_LOGGED =
      new Reason(Cause.UNKNOWN, "it was eligible to run, and the log does not say why it waited");
  private static final Reason NOT_YET_ELIGIBLE =
      new Reason(
          Cause.UNKNOWN,
          "it was not yet eligible; the log does not say if for a dependency, a hold or a begin time");

  private static final Reason NOT_IN_FLUXS_HISTORY =
      new Reason(
          Cause.UNKNOWN,
          "the source does not say why it did not start; it may lack a lost node or a stopped queue");

  private final State state;
  private final Config config;
  private final Feasibility feasibility;
  private final StartRules rules;
  private final Obstacles obstacles;
  private final NavigableSet<Job> queue;

  /** The queued jobs that have been promised a start. */
  private final NavigableSet<Job> promised;

  private final Set<JobId> onHold = new LinkedHashSet<>();
  private final Set<JobId> resuming = new TreeSet<>();

  /** Like the scheduler, it is made anew at each start and each reload. */
  Diagnosis(State state) {
    this.state = state;
    this.config =
        Config.recorded(Json.parse(state.configuration().json()), state.resources().inventory());
    this.feasibility = new Feasibility(state, config);
    this.rules = new StartRules(state, config, feasibility, lift -> {});
    this.obstacles = new Obstacles(state, config, feasibility, rules);
    this.queue = new TreeSet<>(order(config));
    this.promised = new TreeSet<>(order(config));
    for (Job job : state.jobs()) {
      rules.recover(job);
      file(job);
    }
  }

  void onJob(Job before, Job after, JobEvent event) {
    rules.onJob(before, after, event);
    if (before.occupancy() != null || after.occupancy() != null) {
      obstacles.forgetRoom();
    }
    if (isQueued(before)) {
      queue.remove(before);
      promised.remove(before);
    }
    onHold.remove(before.id());
    resuming.remove(before.id());
    file(after);
  }

  private void file(Job job) {
    if (isQueued(job)) {
      queue.add(job);
      if (!job.estimate().equals(Timestamp.NEVER)) {
        promised.add(job);
      }
    }
    if (job.hold() != null) {
      onHold.add(job.id());
    }
    if (job.holdsResources() && job.isSuspended() && job.interruption().wantsResume()) {
      resuming.add(job.id());
    }
  }

  /** Returns what to go on with. */
  Diagnosis after(ClusterEvent event) {
    feasibility.onCluster(event);
    obstacles.forgetRoom();
    return event.type() == ClusterEventType.CONFIGURE || event.type() == ClusterEventType.RESTART
        ? new Diagnosis(state)
        : this;
  }

  /** When the answer may next change with no event. */
  Timestamp nextChange(Job job, Timestamp now) {
    return rules.nextChange(job, now);
  }

  /** The wait of a job from another system's log, which no other record bears on. */
  static List<Interval> ofLogged(Job job, Timestamp end) {
    JobWait wait = new JobWait(job.submitted());
    wait.note(job.submitted(), NOT_YET_ELIGIBLE);
    Timestamp eligible = job.entered(JobState.SCHED);
    if (eligible != null) {
      wait.note(eligible, NOT_LOGGED);
    }
    return wait.until(end);
  }

  Reason of(Job job, Timestamp now) {
    if (job.imported() != null) {
      return job.state() == JobState.SCHED ? NOT_LOGGED : NOT_YET_ELIGIBLE;
    }
    return switch (job.state()) {
      case NEW, DEPEND -> job.hasOpenDependencies() ? dependencies(job) : JobWait.INTAKE;
      case PRIORITY -> new Reason(Cause.PRIORITY, "waiting for its priority to be worked out");
      default -> Objects.requireNonNullElseGet(obstacleOf(job, now), () -> withRoom(job, now));
    };
  }

  /** Null if the rules let it start, and there is room for it. */
  private @Nullable Reason obstacleOf(Job job, Timestamp now) {
    Ruling ruling = rules.of(job, now);
    if (ruling instanceof Ruling.Barred barred) {
      return obstacles.describe(barred.obstacle(), job);
    }
    if (job.jobspec().tasks() == 0) {
      return Obstacles.UNKNOWN_REQUEST;
    }
    return ruling instanceof Ruling.MayOnlyTry mayTry
        ? obstacles.ofTry(job, mayTry.demand(), now)
        : obstacles.ofRoom(job, ((Ruling.MayWait) ruling).demand(), now);
  }

  /** There is room for it. That is explained only by another job that it is kept for. */
  private Reason withRoom(Job job, Timestamp now) {
    Optional<Job> ahead =
        Stream.concat(
                promised.headSet(job, false).stream().limit(MAX_AHEAD),
                queue.headSet(job, false).stream().limit(MAX_AHEAD))
            .filter(other -> standsInTheWay(other, job, now))
            .min(Comparator.comparing(other -> !other.queue().equals(job.queue())));
    if (ahead.isPresent()) {
      return new Reason(
          Cause.BEHIND_HIGHER_PRIORITY,
          "there is room, but it is kept for",
          List.of(ahead.get().id()),
          "");
    }
    // A job that has its own promise does not take away those made to jobs now behind it.
    List<JobId> behind =
        !promised.contains(job)
            ? List.of()
            : culprits(
                promised.tailSet(job, false).stream()
                    .limit(MAX_AHEAD)
                    .filter(other -> standsInTheWay(other, job, now)));
    if (!behind.isEmpty()) {
      return new Reason(
          Cause.RESOURCES_BUSY, "there is room, but it was already promised to", behind, "");
    }
    if (config.dispatch().hook() != null && onHold.size() >= config.dispatch().window()) {
      return new Reason(Cause.RUN_HOOK, "the run hook has as many calls as dispatch.window allows");
    }
    List<JobId> preemptors =
        culprits(
            onHold.stream()
                .map(state::job)
                .filter(other -> !requireNonNull(other.hold()).victims().isEmpty()));
    if (!preemptors.isEmpty()) {
      return new Reason(Cause.RESOURCES_BUSY, "its nodes are being taken over by", preemptors, "");
    }
    List<JobId> suspended = culprits(resuming.stream().map(state::job));
    if (state.configuration().queues().isEmpty() && suspended.isEmpty()) {
      return NOT_IN_FLUXS_HISTORY;
    }
    return suspended.isEmpty()
        ? new Reason(
            Cause.UNKNOWN,
            "there was room for it, and the source does not say why it did not start")
        : new Reason(Cause.RESOURCES_BUSY, "free cores are kept for the suspended", suspended, "");
  }

  private static List<JobId> culprits(Stream<Job> jobs) {
    return jobs.map(Job::id).limit(Reason.MAX_CULPRITS).toList();
  }

  /**
   * Daybook lets jobs past one that waits for nodes to come back. Flux, whose history has no
   * configuration, may not.
   */
  private boolean standsInTheWay(Job other, Job job, Timestamp now) {
    Ruling ruling = rules.of(other, now);
    if (ruling instanceof Ruling.MayWait mayWait) {
      return obstacles.ofRoom(other, mayWait.demand(), now) != null;
    }
    return state.configuration().queues().isEmpty()
        && other.queue().equals(job.queue())
        && ruling.equals(new Ruling.Barred(Obstacle.NODES_NOT_UP));
  }

  private static Reason dependencies(Job job) {
    List<String> open = job.openDependencies();
    List<JobId> antecedents =
        open.stream()
            .flatMap(description -> Prerequisite.antecedentOf(description).stream())
            .limit(Reason.MAX_CULPRITS)
            .toList();
    String named =
        open.stream()
            .limit(MAX_DEPENDENCIES)
            .map(description -> Prerequisite.readable(description, LocalZone.rules()))
            .collect(Collectors.joining(", "));
    return new Reason(
        Cause.DEPENDENCY,
        named + (open.size() > MAX_DEPENDENCIES ? " and more" : ""),
        antecedents,
        "");
  }

  private static Comparator<Job> order(Config config) {
    return Comparator.<Job>comparingInt(job -> -config.tierOf(job))
        .thenComparingLong(job -> -job.priority().orElse(0))
        .thenComparing(Job::firstId);
  }

  private static boolean isQueued(Job job) {
    return job.state() == JobState.SCHED && !job.isHeld();
  }
}
