package dev.daybook.backend.repair;

import dev.daybook.statemachine.codec.TransactionWriter;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Occupancy;
import dev.daybook.statemachine.state.Housekeeping;
import dev.daybook.statemachine.state.State;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;

/**
 * Makes the records that outlived damage apply again. Where an event proves that a lost one came
 * before it, a stand-in is put there. An event that still cannot apply is dropped. An outcome is
 * never guessed: a job whose own is lost ends with an exception.
 */
final class RecordRepairer {
  static final String EXCEPTION_TYPE = "journal-damage";

  private final State state;
  private final long owner;
  private final TransactionWriter record = new TransactionWriter();
  private final SortedMap<JobId, SalvageOutcome> fates = new TreeMap<>();

  /** The resource graph cannot tell this if the record that defined its hosts is lost. */
  private final Map<String, Set<JobId>> holdersByHost = new HashMap<>();

  private Timestamp now;
  private long repairs;
  private long dropped;

  RecordRepairer(State state, long owner) {
    this.state = state;
    this.owner = owner;
    this.now = state.time();
    state.holders().forEach(this::index);
  }

  State state() {
    return state;
  }

  long owner() {
    return owner;
  }

  SortedMap<JobId, SalvageOutcome> fates() {
    return fates;
  }

  long droppedEvents() {
    return dropped;
  }

  /** Applies what it can of a record, and returns whether that was the record as it stood. */
  boolean mend(Transaction transaction) {
    long before = repairs;
    now = transaction.time();
    for (int index = 0; index < transaction.entries().size(); index++) {
      Entry entry = transaction.entries().get(index);
      now = transaction.timeOf(index);
      if (entry instanceof Entry.OfJob ofJob) {
        mend(ofJob.id(), ofJob.event());
      } else {
        mend(((Entry.OfCluster) entry).event());
      }
    }
    return repairs == before;
  }

  /** Dates what is posted from here on, though never before the last record. */
  void advanceTo(Timestamp time) {
    now = Timestamp.max(now, time);
  }

  int pendingBytes() {
    return record.size();
  }

  /** Ends the record of all that was applied since the last call, which may be nothing. */
  ByteBuffer finishRecord() {
    record.open(now);
    return record.finish(state.clockOffset());
  }

  private void mend(ClusterEvent event) {
    try {
      state.apply(now, event);
      record.add(now, event);
    } catch (IllegalEventException e) {
      dropped++;
      repairs++;
    }
  }

  private void mend(JobId id, JobEvent event) {
    try {
      if (state.jobs().find(id) != null) {
        prepareFor(id, event);
      }
      post(id, event);
    } catch (IllegalEventException e) {
      dropped++;
      mark(id, state.jobs().find(id) == null ? SalvageOutcome.LOST : SalvageOutcome.INCOMPLETE);
    }
  }

  /** In an undamaged history this does nothing. */
  private void prepareFor(JobId id, JobEvent event) {
    JobState from = state.job(id).state();
    switch (event.type()) {
      case PRIORITY -> passDepend(id);
      case ALLOC -> {
        passDepend(id);
        if (state.job(id).state() == JobState.PRIORITY) {
          standIn(id, new JobEvent.Priority(state.job(id).urgency()));
        }
        if (state.job(id).state() == JobState.SCHED) {
          vacate(((JobEvent.Alloc) event).resources(), isExclusive(state.job(id)));
        }
      }
      case START, FINISH, RELEASE -> {
        if (from.isPending()) {
          fail(id, "the record of its start is lost");
        }
      }
      case FREE -> fail(id, "the record of its end is lost");
      case CLEAN -> takeBackResources(id);
      case PURGE -> end(id, "the record of its end is lost");
      default -> {}
    }
  }

  private void passDepend(JobId id) {
    Job job = state.job(id);
    if (job.state() == JobState.DEPEND) {
      job.openDependencies().forEach(each -> standIn(id, new JobEvent.DependencyRemove(each)));
      standIn(id, JobEvent.Plain.DEPEND);
    }
  }

  /** Resources are never given twice, so whoever still seems to hold them had ended. */
  private void vacate(ResourceSet wanted, boolean exclusive) {
    for (Housekeeping held : List.copyOf(state.housekeeping().values())) {
      IdSet taken = held.held().intersect(wanted.ranks());
      if (!taken.isEmpty()
          && !state
              .resources()
              .hasRoomFor(new Occupancy(wanted.shares(), exclusive), node -> true)) {
        mend(held.change(ClusterEventType.HOUSEKEEPING_RELEASE, taken, ""));
        repairs++;
      }
    }
    for (ResourceSet.Share share : wanted.shares()) {
      for (JobId id : List.copyOf(holdersOf(share))) {
        Job holder = state.job(id);
        if (exclusive || isExclusive(holder) || overlaps(holder, share)) {
          takeBackResources(id);
        }
      }
    }
  }

  private Set<JobId> holdersOf(ResourceSet.Share share) {
    return holdersByHost.computeIfAbsent(share.host(), unused -> new TreeSet<>());
  }

  private void index(Job job) {
    for (ResourceSet.Share share : job.grantedResources().shares()) {
      if (job.holdsResources()) {
        holdersOf(share).add(job.id());
      } else {
        holdersOf(share).remove(job.id());
      }
    }
  }

  private static boolean isExclusive(Job job) {
    return job.jobspec().request().exclusive();
  }

  private static boolean overlaps(Job holder, ResourceSet.Share wanted) {
    return holder.grantedResources().shares().stream()
        .filter(held -> held.host().equals(wanted.host()))
        .anyMatch(
            held ->
                held.cores().intersects(wanted.cores()) || held.gpus().intersects(wanted.gpus()));
  }

  private void takeBackResources(JobId id) {
    fail(id, "the record of its end is lost");
    if (state.job(id).holdsResources()) {
      if (!state.job(id).isReleased()) {
        standIn(id, JobEvent.Release.ALL);
      }
      standIn(id, JobEvent.Plain.FREE);
    }
  }

  /** Takes a job from any state to INACTIVE. */
  void end(JobId id, String reason) {
    fail(id, reason);
    if (state.job(id).state() == JobState.CLEANUP) {
      takeBackResources(id);
      standIn(id, JobEvent.Plain.CLEAN);
    }
  }

  /** Takes a job to CLEANUP, unless it has come that far. */
  private void fail(JobId id, String reason) {
    JobState from = state.job(id).state();
    if (from.isPending() || from == JobState.RUN) {
      post(id, new JobEvent.Raised(EXCEPTION_TYPE, JobEvent.Raised.FATAL, reason, owner));
      mark(id, SalvageOutcome.ENDED);
    }
  }

  private void standIn(JobId id, JobEvent event) {
    post(id, event);
    mark(id, SalvageOutcome.INCOMPLETE);
  }

  void post(JobId id, JobEvent event) {
    Job job = state.apply(now, id, event);
    if (job.wasAllocated()
        && (event.type() == JobEventType.ALLOC || event.type() == JobEventType.FREE)) {
      index(job);
    }
    record.add(now, id, event);
  }

  void mark(JobId id, SalvageOutcome fate) {
    repairs++;
    fates.merge(id, fate, BinaryOperator.minBy(Comparator.<SalvageOutcome>naturalOrder()));
  }
}
