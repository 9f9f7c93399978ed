package dev.daybook.replay.why;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Follows some jobs through a fold, and splits each one's wait by its causes. A job is looked at
 * again after every record, until a budget is spent; after that, at its changes of state and at
 * intervals of two minutes or up to half of its wait so far, which keeps a large history from
 * taking quadratic time.
 */
public final class WaitTracker implements Observer {
  private static final int COARSENESS = 2;
  private static final long SHORTEST_STEP_MICROS = 1 << 27;

  /** On a larger cluster, a look counts for more than one. */
  private static final int NODES_PER_LOOK = 100;

  private record Look(Timestamp time, JobId job) {}

  private final Predicate<JobId> wanted;
  private final Map<JobId, JobWait> waiting = new LinkedHashMap<>();
  private final Map<JobId, List<Interval>> finished = new HashMap<>();
  private final Set<JobId> touched = new LinkedHashSet<>();
  private final Map<JobId, Timestamp> nextLook = new HashMap<>();
  private final Queue<Look> looks = new PriorityQueue<>(Comparator.comparing(Look::time));

  private State state = new State();
  private Diagnosis diagnosis = new Diagnosis(state);
  private long exactLooksLeft;
  private boolean affectsAll;

  public WaitTracker(Predicate<JobId> wanted, long exactLooks) {
    this.wanted = wanted;
    this.exactLooksLeft = exactLooks;
  }

  /** False once the budget is spent, and the boundaries between intervals may be late. */
  public boolean isExact() {
    return exactLooksLeft > 0;
  }

  /** A job's intervals. If it is still waiting, the last runs up to the time given. */
  public List<Interval> of(JobId id, Timestamp now) {
    JobWait wait = waiting.get(id);
    return wait != null ? wait.until(now) : finished.getOrDefault(id, List.of());
  }

  /** Why a job is pending where the fold has stopped. */
  Reason present(Job job, Timestamp now) {
    return diagnosis.of(job, now);
  }

  @Override
  public void begin(State start) {
    state = start;
    diagnosis = new Diagnosis(start);
    start.jobs().stream().filter(job -> job.state().isPending()).forEach(this::follow);
    onRecord();
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    diagnosis.onJob(before, after, event);
    if (event.type() == JobEventType.SUBMIT) {
      follow(after);
    } else if (waiting.containsKey(after.id())) {
      // Of a queued job's events, most only move its priority or its estimate.
      if (before.state() != JobState.SCHED
          || before.isHeld() != after.isHeld()
          || after.state() != JobState.SCHED) {
        touched.add(after.id());
      }
      if (event.type() == JobEventType.INVALIDATE || after.state().isRunning()) {
        finished.put(after.id(), requireNonNull(waiting.remove(after.id())).until(state.time()));
        nextLook.remove(after.id());
      }
    }
  }

  @Override
  public void onCluster(ClusterEvent event) {
    diagnosis = diagnosis.after(event);
    if (event instanceof ClusterEvent.Restart restart) {
      waiting
          .values()
          .forEach(
              wait ->
                  wait.note(
                      restart.downSince(),
                      new Reason(Cause.BACKEND_DOWN, "the backend was not running")));
    }
    affectsAll |=
        switch (event.type()) {
          case RESTART, CONFIGURE, QUEUE_START, QUEUE_STOP -> true;
          default -> false;
        };
  }

  /**
   * A backoff ends without an event, so the state that is about to change is looked at once more.
   */
  @Override
  public void beforeRecord(Timestamp time) {
    while (!looks.isEmpty() && looks.element().time.isBefore(time)) {
      Look due = looks.remove();
      if (nextLook.remove(due.job, due.time)) {
        look(due.job, due.time);
      }
    }
  }

  @Override
  public void onRecord() {
    if (affectsAll || isExact()) {
      exactLooksLeft -= waiting.size() * (1L + state.resources().nodes().size() / NODES_PER_LOOK);
      touched.addAll(waiting.keySet());
    }
    touched.forEach(id -> look(id, state.time()));
    touched.clear();
    affectsAll = false;
  }

  /** Jobs are sampled at the same round instants, so that those alike share one answer. */
  private static Timestamp nextSample(Job job, Timestamp now) {
    long waited = now.micros() - job.submitted().micros();
    long step = Long.highestOneBit(Math.max(waited / COARSENESS, SHORTEST_STEP_MICROS));
    return new Timestamp((now.micros() / step + 1) * step);
  }

  private void follow(Job job) {
    if (wanted.test(job.id())) {
      waiting.put(job.id(), new JobWait(job.submitted()));
      touched.add(job.id());
    }
  }

  private void look(JobId id, Timestamp now) {
    JobWait wait = waiting.get(id);
    if (wait == null) {
      return;
    }
    Job job = state.job(id);
    wait.note(now, diagnosis.of(job, now));
    Timestamp next = diagnosis.nextChange(job, now);
    if (!isExact() && job.state() == JobState.SCHED && !job.isHeld()) {
      next = Timestamp.min(next, nextSample(job, now));
    }
    if (next.isBefore(nextLook.getOrDefault(id, Timestamp.NEVER))) {
      nextLook.put(id, next);
      looks.add(new Look(next, id));
    }
  }
}
