package dev.daybook.statemachine.job;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.event.EventTimes;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.UnknownFact;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One job at one instant. It is immutable once {@link JobMachine}, the only code that writes its
 * fields, has returned it; any thread may then read it.
 */
public final class Job implements Cloneable {
  static final long NO_PRIORITY = -1;

  private long id;
  private JobEvent.Submit submit;
  private final Timestamp submitted;

  JobState state = JobState.NEW;
  Jobspec jobspec;
  int urgency;
  long priority = NO_PRIORITY;
  int openDependencies;
  boolean hadDependencies;
  Timestamp estimate = Timestamp.NEVER;

  @Nullable Timestamp enteredDepend;
  @Nullable Timestamp enteredPriority;
  @Nullable Timestamp enteredSched;

  Eventlog eventlog = Eventlog.EMPTY;

  /** The time of the last event in {@link #eventlog}, which {@link #restarts} follow. */
  Timestamp lastLogged;

  RestartEvents restarts = RestartEvents.NONE;

  JobDetails details = JobDetails.QUIET;
  ClockOffsets clock = ClockOffsets.NONE;

  /** An entry of the eventlog. */
  public record Logged(Timestamp time, JobEvent event) {
    public ObjectNode toJson() {
      return EventJson.of(time, event);
    }

    public Logged shifted(Duration offset) {
      return offset.isZero()
          ? this
          : new Logged(time.plus(offset), EventTimes.shifted(event, offset));
    }
  }

  Job(JobId id, Timestamp submitted, JobEvent.Submit submit) {
    this.id = id.value();
    this.submit = submit;
    this.submitted = submitted;
    this.jobspec = submit.jobspec();
    this.urgency = submit.urgency();
    this.lastLogged = submitted;
  }

  Job copy() {
    try {
      return (Job) clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  /** Another job that was submitted with it, and has had the same events since. */
  Job twin(JobId otherId, JobEvent.Submit otherSubmit) {
    Job twin = copy();
    twin.id = otherId.value();
    twin.submit = otherSubmit;
    return twin;
  }

  /** Gives a job that nobody else can see yet a details of its own, to be changed. */
  JobDetails changeDetails() {
    details = details.copy();
    return details;
  }

  public JobId id() {
    return new JobId(id);
  }

  /** The job as it was submitted, before any update. */
  public JobEvent.Submit submit() {
    return submit;
  }

  public long userid() {
    return submit.userid();
  }

  /** The name that it was given, or else its program's. */
  public String name() {
    return Objects.requireNonNullElse(submit.jobName(), jobspec.program());
  }

  /** Empty for the anonymous queue. */
  public String queue() {
    return Objects.requireNonNullElse(jobspec.queue(), "");
  }

  public Jobspec jobspec() {
    return jobspec;
  }

  /** The current jobspec, without its environment and files. */
  public ObjectNode jobspecJson() {
    return jobspec.toJson(submit.jobName(), submit.arrayIndex());
  }

  public JobState state() {
    return state;
  }

  public int urgency() {
    return urgency;
  }

  public boolean isHeld() {
    return urgency == JobEvent.Urgency.HOLD;
  }

  /** Empty until one is assigned, and again from a restart until it is recalculated. */
  public OptionalLong priority() {
    return priority == NO_PRIORITY ? OptionalLong.empty() : OptionalLong.of(priority);
  }

  /** When it is expected to start, or {@link Timestamp#NEVER} if that is not known. */
  public Timestamp estimate() {
    return estimate;
  }

  public boolean hasOpenDependencies() {
    return openDependencies > 0;
  }

  /** Whether it has had a dependency, which may have been met since. */
  public boolean hadDependencies() {
    return hadDependencies;
  }

  /** The descriptions of the dependencies that were added and not removed. */
  public List<String> openDependencies() {
    if (!hasOpenDependencies()) {
      return List.of();
    }
    Set<String> open = new LinkedHashSet<>();
    for (Logged logged : eventlog()) {
      if (logged.event() instanceof JobEvent.DependencyAdd added) {
        open.add(added.description());
      } else if (logged.event() instanceof JobEvent.DependencyRemove removed) {
        open.remove(removed.description());
      }
    }
    return List.copyOf(open);
  }

  /** See {@link JobEvent.SetFlags#ALLOC_BYPASS}. */
  public boolean bypassesScheduler() {
    return details.bypassesScheduler;
  }

  /** Whether the eventlog has an equal event. This reads the whole eventlog. */
  public boolean hasLogged(JobEvent event) {
    return eventlog().stream().anyMatch(logged -> logged.event().equals(event));
  }

  /** Whether it was ever given resources. */
  public boolean wasAllocated() {
    return details.alloc != null;
  }

  public boolean holdsResources() {
    return details.alloc != null && details.occupancy != null;
  }

  /** A new value, not just an equal one, whenever the graph must change. */
  public @Nullable Occupancy occupancy() {
    return details.occupancy;
  }

  /** The resources that are held for the job while it is still in SCHED, if any. */
  public JobEvent.@Nullable Dispatch hold() {
    return details.hold;
  }

  /** Why its last hold was given up. */
  public JobEvent.@Nullable DispatchReject refusal() {
    return details.refusal;
  }

  public Phase prolog() {
    return details.prolog;
  }

  public Phase epilog() {
    return details.epilog;
  }

  public Interruption interruption() {
    return details.interruption;
  }

  public boolean isSuspended() {
    return details.interruption.suspendedAt() != null;
  }

  /** Whether it has ever been asked to give way. */
  @SuppressWarnings(
      "ReferenceEquality") // A withdrawn request leaves an equal value, but another one.
  public boolean wasInterrupted() {
    return details.interruption != Interruption.NONE;
  }

  /** Whether it is using its cores, and being charged for them. */
  public boolean isComputing() {
    return state == JobState.RUN && !isSuspended();
  }

  /** Only for a job that {@link #isComputing}. */
  public Timestamp computingSince() {
    return requireNonNull(
        details.interruption.resumedAt() != null
            ? details.interruption.resumedAt()
            : details.enteredRun);
  }

  /** The job that replaces it, if it was requeued. */
  public @Nullable JobId successor() {
    return details.requeue != null && details.requeue.from().value() == id
        ? details.requeue.to()
        : null;
  }

  /** The job's own id or, if it replaces a requeued job, the id of the first attempt. */
  public JobId firstId() {
    return details.requeue == null ? id() : details.requeue.first();
  }

  public Timestamp firstSubmitted() {
    return details.requeue == null ? submitted : details.requeue.firstSubmitted();
  }

  /** Its R, with the current expiration. Only for a job that {@link #wasAllocated}. */
  public ResourceSet resources() {
    ResourceSet granted = grantedResources();
    return granted.expiration().equals(details.expiration)
        ? granted
        : granted.withExpiration(details.expiration);
  }

  /** What its processes used, once they have ended, if that was measured. */
  public JobEvent.@Nullable Measured usage() {
    return details.usage;
  }

  /** Null unless it comes from the log of another system. */
  public JobEvent.@Nullable Imported imported() {
    return details.imported;
  }

  /** Whether it comes from a log that does not tell a fact. */
  public boolean lacks(UnknownFact fact) {
    return details.imported != null && details.imported.lacks(fact);
  }

  /** Its R as {@code alloc} gave it. */
  public ResourceSet grantedResources() {
    return requireNonNull(details.alloc).resources();
  }

  public Timestamp expiration() {
    return details.expiration;
  }

  /** Whether the executor has said that nothing of it is left on its nodes. */
  public boolean isReleased() {
    return details.released;
  }

  public OptionalInt waitStatus() {
    return details.waitStatus == JobDetails.NO_STATUS
        ? OptionalInt.empty()
        : OptionalInt.of(details.waitStatus);
  }

  /** The first of its most severe exceptions. */
  public JobEvent.@Nullable Raised worstException() {
    return details.worstException;
  }

  /** Whether a fatal exception, and not {@code finish}, took it to CLEANUP. */
  public boolean endedByException() {
    return details.endedByException;
  }

  /** Flux's rule. Null while the job is active. */
  public @Nullable JobResult result() {
    if (state != JobState.INACTIVE) {
      return null;
    }
    if (details.succeeded) {
      return JobResult.COMPLETED;
    }
    return details.worstException == null
        ? JobResult.FAILED
        : JobResult.ofException(details.worstException.exceptionType());
  }

  public Timestamp submitted() {
    return submitted;
  }

  /** When its tasks started, if they did. */
  public @Nullable Timestamp started() {
    return details.started;
  }

  /** When it first entered a state, if it did. */
  public @Nullable Timestamp entered(JobState which) {
    return switch (which) {
      case NEW -> submitted;
      case DEPEND -> enteredDepend;
      case PRIORITY -> enteredPriority;
      case SCHED -> enteredSched;
      case RUN -> details.enteredRun;
      case CLEANUP -> details.enteredCleanup;
      case INACTIVE -> state == JobState.INACTIVE ? lastLogged : null;
    };
  }

  public List<Logged> eventlog() {
    List<Logged> entries = new ArrayList<>();
    entries.add(new Logged(submitted, submit));
    eventlog.forEach(
        submitted, details.alloc, (time, event) -> entries.add(new Logged(time, event)));
    restarts.forEach((time, event) -> entries.add(new Logged(time, event)));
    return entries;
  }

  /** Its eventlog as others see it: each event is dated as the wall clock read then. */
  public List<Logged> datedEventlog() {
    return eventlog().stream()
        .map(logged -> logged.shifted(clock.asOf(logged.time()).current()))
        .toList();
  }

  /**
   * What to add to its times to show them. It is one offset for them all, so that their differences
   * stay true: the present one, or else that of its end.
   */
  public Duration clockOffset() {
    return clock.current();
  }

  /** One of its times as it is shown. */
  public Timestamp dated(Timestamp time) {
    return time.plus(clock.current());
  }

  /** Its R as it is shown. Only for a job that {@link #wasAllocated}. */
  public ResourceSet datedResources() {
    return resources().shifted(clock.current());
  }

  /** The size of its packed events and memos. */
  public int loggedBytes() {
    return eventlog.bytes() + (details.recentMemos == null ? 0 : details.recentMemos.bytes());
  }

  public int openDependencyCount() {
    return openDependencies;
  }

  public boolean hasVolatileMemos() {
    return details.recentMemos != null;
  }

  /** Its memos, volatile or not, in the order in which they were added. */
  public List<JobEvent.Memo> memos() {
    List<JobEvent.Memo> logged = memosIn(eventlog);
    if (details.recentMemos == null) {
      return logged;
    }
    List<JobEvent.Memo> recent = memosIn(details.recentMemos);
    long inBoth = recent.stream().filter(memo -> !memo.isVolatile()).count();
    return Stream.concat(logged.stream().limit(logged.size() - inBoth), recent.stream()).toList();
  }

  private List<JobEvent.Memo> memosIn(Eventlog log) {
    List<JobEvent.Memo> memos = new ArrayList<>();
    log.forEach(
        submitted,
        details.alloc,
        (time, event) -> {
          if (event instanceof JobEvent.Memo memo) {
            memos.add(memo);
          }
        });
    return memos;
  }

  @Override
  public String toString() {
    return id() + " " + state;
  }

  /**
   * When a time limit would run out. Only for a job that has been allocated; zero is no limit.
   *
   * @param afterProlog whether the limit begins only when the prolog has ended
   */
  public Timestamp endOfLimit(Duration limit, boolean afterProlog) {
    Timestamp start =
        afterProlog && details.prologEnded != null ? details.prologEnded : resources().start();
    return limit.isZero() ? Timestamp.NEVER : start.plus(limit).plus(interruption().pausedFor());
  }
}
