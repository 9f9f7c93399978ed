package dev.daybook.scheduler.core;

import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.codec.ResourceCodec;
import dev.daybook.statemachine.codec.TransactionWriter;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Where events are posted. Each is applied at once, so the next decision sees it, and all that are
 * posted between {@link #beginRecord} and {@link #endRecord} become one record. The log commits
 * that record later.
 */
public final class Ledger implements EventSource {
  /** A batch ends at either size, which bounds both its record and how long commands wait. */
  private static final int BATCH_BYTES = 256 * 1024;

  public static final int BATCH_EVENTS = 4096;

  /** RFC 19 puts the milliseconds since the instance began above these bits. */
  private static final int ID_TIME_SHIFT = 24;

  private static final int MAX_RESOURCES_BYTES = 3 << 20;

  private final State state;
  private final Log log;
  private final Gate gate;
  private final long owner;
  private final TransactionWriter record = new TransactionWriter();
  private final List<Runnable> effects = new ArrayList<>();
  private final Followers followers = new Followers();

  private final boolean distinctTimes;
  private Timestamp now;
  private int events;
  private long lastSeq;

  /**
   * @param distinctTimes whether each event is at least a microsecond after the last, as readers of
   *     Flux's journal need, who resume by time. Otherwise a record's events share an instant.
   */
  public Ledger(State state, Log log, Gate gate, long owner, boolean distinctTimes) {
    this.distinctTimes = distinctTimes;
    this.state = state;
    this.log = log;
    this.gate = gate;
    this.owner = owner;
    this.now = state.time();
  }

  @Override
  public void addFollower(Follower follower) {
    followers.add(follower);
  }

  /** Replaces the engine's managers at a reload. Followers from {@link #addFollower} stay. */
  public void replaceManagers(List<Manager> managers) {
    followers.replaceManagers(managers);
  }

  @Override
  public StateView state() {
    return state;
  }

  /** The instant of the record that is being written. */
  public Timestamp now() {
    return now;
  }

  /** The user id in whose name the backend acts by itself. */
  public long owner() {
    return owner;
  }

  public Log.Room room() {
    return log.room();
  }

  @Override
  public long lastSeq() {
    return lastSeq;
  }

  public void beginRecord(Timestamp time) {
    now = distinctTimes ? Timestamp.max(time, now) : time;
  }

  public Job post(JobId id, JobEvent event) {
    beginEvent();
    Job before = state.jobs().find(id);
    Job after = state.apply(now, id, event);
    record.add(now, id, event);
    followers.tell(before == null ? after : before, after, event);
    return after;
  }

  public void post(ClusterEvent event) {
    beginEvent();
    state.apply(now, event);
    record.add(now, event);
    followers.tell(event);
  }

  /** Above every id ever given, whatever the clock does. */
  public JobId nextJobId() {
    long byClock = state.origin().until(now).toMillis() << ID_TIME_SHIFT;
    return new JobId(Math.max(byClock, state.lastId().value() + 1));
  }

  /** Whether an R leaves room in its record for the rest of a batch. A record has 4 MiB at most. */
  public static boolean canRecord(ResourceSet resources) {
    return ResourceCodec.fitsIn(resources, MAX_RESOURCES_BYTES);
  }

  /** Raises an exception in the backend's own name. */
  public void raise(JobId id, String type, int severity, String note) {
    post(id, new JobEvent.Raised(type, severity, note, owner));
  }

  public SecretsRef store(byte[] secrets) {
    try {
      return log.store(secrets);
    } catch (IOException e) {
      throw new Rejection(
          Rejection.Kind.NO_SPACE, "cannot store the job's environment: " + e.getMessage());
    }
  }

  @Override
  public void afterCommit(Runnable effect) {
    effects.add(effect);
  }

  /** How many events the record that is being written holds. */
  public int events() {
    return events;
  }

  public boolean isFull() {
    return events >= BATCH_EVENTS || record.size() >= BATCH_BYTES || effects.size() >= BATCH_EVENTS;
  }

  /** For work that may take several records, each of which can stand alone. */
  public void endRecordIfFull() {
    if (isFull()) {
      endRecord();
    }
  }

  /** Appends what has been posted, and leaves its effects waiting at the gate. */
  public void endRecord() {
    if (events > 0) {
      lastSeq = log.append(record.finish(state.clockOffset()));
      events = 0;
    }
    for (Runnable effect : effects) {
      gate.hold(lastSeq, effect);
    }
    effects.clear();
  }

  /** Room for one record of any legal size is checked before its first event changes anything. */
  private void beginEvent() {
    if (events == 0 && log.room() == Log.Room.NONE) {
      throw diskFull();
    }
    events++;
    if (distinctTimes && !now.isAfter(state.time())) {
      now = new Timestamp(state.time().micros() + 1);
    }
  }

  public static Rejection diskFull() {
    return new Rejection(
        Rejection.Kind.NO_SPACE,
        "no space left on the journal's disk; free some, and Daybook recovers by itself");
  }
}
