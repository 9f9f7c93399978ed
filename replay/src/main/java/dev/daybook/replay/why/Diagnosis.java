package dev.daybook.replay.why;

import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.state.State;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says why a pending job is not running, at the instant that a fold has reached. */
final class Diagnosis {
  private static final int MAX_DEPENDENCIES = 4;

  /** How far down the queue to look for a job that stands in another's way. */
  private static final int MAX_AHEAD = 32;

  private record Array(long userid, @Nullable String id) {}

  private final State state;
  private final Set<Array> refusedArrays = new HashSet<>();
  private Config config;
  private Obstacles obstacles;
  private NavigableSet<Job> queue = new TreeSet<>(order());

  Diagnosis(State state) {
    this.state = state;
    this.config = configOf(state);
    this.obstacles = new Obstacles(state, config);
    lineUp();
  }

  void onJob(Job before, Job after, JobEvent event) {
    if (isQueued(before)) {
      queue.remove(before);
    }
    if (isQueued(after)) {
      queue.add(after);
    }
    if (after.jobspec().arrayId() != null && event.type() == JobEventType.ALLOC) {
      refusedArrays.remove(arrayOf(after));
    } else if (after.jobspec().arrayId() != null
        && event instanceof JobEvent.DispatchReject reject
        && reject.retryAt().isAfter(state.time())) {
      refusedArrays.add(arrayOf(after));
    }
  }

  void onCluster(ClusterEvent event) {
    if (event.type() == ClusterEventType.CONFIGURE) {
      config = configOf(state);
      obstacles = new Obstacles(state, config);
      lineUp();
    }
    obstacles.onCluster(event);
  }

  Reason of(Job job, Timestamp now) {
    return switch (job.state()) {
      case NEW, DEPEND -> job.hasOpenDependencies() ? dependencies(job) : Wait.INTAKE;
      case PRIORITY -> new Reason(Cause.PRIORITY, "waiting for its priority to be worked out");
      default -> inSched(job, now);
    };
  }

  private Reason inSched(Job job, Timestamp now) {
    if (job.isHeld()) {
      return new Reason(Cause.HELD, "held by user " + whoHeld(job));
    }
    Reason dispatch = dispatch(job, now);
    if (dispatch != null) {
      return dispatch;
    }
    ClusterEvent.QueueChange stop = config.stopOf(job.queue(), state);
    if (stop != null) {
      return new Reason(
          Cause.QUEUE_STOPPED,
          (stop.queue().equals(job.queue()) ? "" : "its parent " + stop.queue() + " was ")
              + "stopped by user "
              + stop.userid()
              + (stop.reason().isEmpty() ? "" : ": " + stop.reason()));
    }
    if (!state.configuration().queues().isEmpty()
        && !state.configuration().queues().contains(job.queue())) {
      return new Reason(Cause.QUEUE_STOPPED, "its queue is not in the configuration");
    }
    Reason obstacle = obstacles.of(job, now);
    return obstacle != null ? obstacle : withRoom(job, now);
  }

  private @Nullable Reason dispatch(Job job, Timestamp now) {
    JobEvent.Dispatch hold = job.hold();
    if (hold != null) {
      return hold.victims().isEmpty()
          ? Wait.HOOK_CALL
          : new Reason(
              Cause.RESOURCES_BUSY,
              "it is preempting",
              hold.victims().stream().limit(Reason.MAX_CULPRITS).toList(),
              "");
    }
    JobEvent.DispatchReject refusal = job.refusal();
    if (refusal != null && refusal.retryAt().isAfter(now)) {
      return new Reason(Cause.RUN_HOOK, "refused: " + refusal.reason());
    }
    return refusedArrays.contains(arrayOf(job))
        ? new Reason(Cause.RUN_HOOK, "paused, since another job of its array was refused")
        : null;
  }

  /** There is room for it. That is explained only by a job ahead for which there is none yet. */
  private Reason withRoom(Job job, Timestamp now) {
    List<JobId> suspended =
        config.highestTier() == 0
            ? List.of()
            : state
                .holders()
                .filter(other -> other.isSuspended() && other.interruption().wantsResume())
                .map(Job::id)
                .limit(Reason.MAX_CULPRITS)
                .toList();
    Optional<Job> ahead =
        queue.headSet(job, false).stream()
            .limit(MAX_AHEAD)
            .filter(
                other ->
                    config.stopOf(other.queue(), state) == null && standsInTheWay(other, job, now))
            .min(Comparator.comparing(other -> !other.queue().equals(job.queue())));
    if (ahead.isPresent()) {
      return new Reason(
          Cause.BEHIND_HIGHER_PRIORITY,
          "there is room, but it is kept for",
          List.of(ahead.get().id()),
          "");
    }
    return suspended.isEmpty()
        ? new Reason(
            Cause.UNKNOWN,
            "there was room for it, and the source does not say why it did not start")
        : new Reason(Cause.RESOURCES_BUSY, "free cores are kept for the suspended", suspended, "");
  }

  /**
   * Daybook lets jobs past one that waits for nodes to come back. Flux, whose history has no
   * configuration, may not.
   */
  private boolean standsInTheWay(Job other, Job job, Timestamp now) {
    Reason obstacle = obstacles.of(other, now);
    if (obstacle == null) {
      return false;
    }
    boolean imported = state.configuration().queues().isEmpty();
    return switch (obstacle.cause()) {
      case RESOURCES_BUSY, HOUSEKEEPING, RESERVATION -> true;
      case NODES_UNAVAILABLE -> imported && other.queue().equals(job.queue());
      default -> false;
    };
  }

  private static Reason dependencies(Job job) {
    List<String> open = job.openDependencies();
    List<JobId> antecedents =
        open.stream()
            .flatMap(description -> Prerequisite.antecedentOf(description).stream())
            .limit(Reason.MAX_CULPRITS)
            .toList();
    String named = open.stream().limit(MAX_DEPENDENCIES).collect(Collectors.joining(", "));
    return new Reason(
        Cause.DEPENDENCY,
        named + (open.size() > MAX_DEPENDENCIES ? " and more" : ""),
        antecedents,
        "");
  }

  private static long whoHeld(Job job) {
    long userid = job.userid();
    for (Job.Logged logged : job.eventlog()) {
      userid = logged.event() instanceof JobEvent.Urgency change ? change.userid() : userid;
    }
    return userid;
  }

  private void lineUp() {
    queue = new TreeSet<>(order());
    state.jobs().stream().filter(Diagnosis::isQueued).forEach(queue::add);
  }

  private Comparator<Job> order() {
    return Comparator.<Job>comparingInt(job -> -config.tierOf(job))
        .thenComparingLong(job -> -job.priority().orElse(0))
        .thenComparing(Job::firstId);
  }

  private static boolean isQueued(Job job) {
    return job.state() == JobState.SCHED && !job.isHeld();
  }

  private static Array arrayOf(Job job) {
    return new Array(job.userid(), job.jobspec().arrayId());
  }

  private static Config configOf(State state) {
    return Config.recorded(Json.parse(state.configuration().json()), state.resources().inventory());
  }
}
