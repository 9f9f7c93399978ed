package dev.daybook.statemachine.event;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events of RFC 21. Fields that hold free-form JSON hold it as text, to stay immutable. */
public sealed interface JobEvent extends Event {

  JobEventType type();

  @Override
  default String eventName() {
    return type().eventName();
  }

  /** The events that have no context. */
  enum Plain implements JobEvent {
    VALIDATE(JobEventType.VALIDATE),
    INVALIDATE(JobEventType.INVALIDATE),
    DEPEND(JobEventType.DEPEND),
    FLUX_RESTART(JobEventType.FLUX_RESTART),
    START(JobEventType.START),
    FREE(JobEventType.FREE),
    CLEAN(JobEventType.CLEAN),
    PURGE(JobEventType.PURGE),
    RESUME_REQUEST(JobEventType.RESUME_REQUEST),
    RESUME(JobEventType.RESUME),
    DISPLACE(JobEventType.DISPLACE);

    private final JobEventType type;

    Plain(JobEventType type) {
      this.type = type;
    }

    @Override
    public JobEventType type() {
      return type;
    }
  }

  /** The jobspec has its defaults filled in. The array index is -1 outside an array. */
  record Submit(
      long userid,
      int urgency,
      int flags,
      Jobspec jobspec,
      @Nullable String jobName,
      int arrayIndex,
      @Nullable SecretsRef secrets)
      implements JobEvent {
    // Flux's flags of a submission.

    public static final int DEBUG = 2;
    public static final int WAITABLE = 4;
    public static final int NOVALIDATE = 8;

    /**
     * Flux's id for a user who is not known. Higher ones stand in for users whom a log only names.
     */
    public static final long UNKNOWN_USER = 0xFFFF_FFFFL;

    public boolean hasFlag(int flag) {
      return (flags & flag) != 0;
    }

    /** The jobspec, without its environment and files. */
    public ObjectNode jobspecJson() {
      return jobspec.toJson(jobName, arrayIndex);
    }

    public Submit withJobspec(Jobspec other) {
      return new Submit(userid, urgency, flags, other, jobName, arrayIndex, secrets);
    }

    @Override
    public JobEventType type() {
      return JobEventType.SUBMIT;
    }
  }

  record DependencyAdd(String description) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.DEPENDENCY_ADD;
    }
  }

  record DependencyRemove(String description) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.DEPENDENCY_REMOVE;
    }
  }

  /** Volatile: replay reproduces it, but a restart discards it from every pending job. */
  record Priority(long priority) implements JobEvent {
    public static final long MAX = 0xFFFF_FFFFL;

    @Override
    public JobEventType type() {
      return JobEventType.PRIORITY;
    }
  }

  /** The levels are those of RFC 30. */
  record Urgency(int urgency, long userid) implements JobEvent {
    public static final int HOLD = 0;
    public static final int DEFAULT = 16;
    public static final int EXPEDITE = 31;

    @Override
    public JobEventType type() {
      return JobEventType.URGENCY;
    }
  }

  record JobspecUpdate(String changesJson, Jobspec result) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.JOBSPEC_UPDATE;
    }
  }

  /** When a waiting job is expected to start; never, if that is no longer known. Volatile. */
  record Estimate(Timestamp start) implements JobEvent {
    @Override
    public JobEventType type() {
      return JobEventType.ESTIMATE;
    }
  }

  record Alloc(ResourceSet resources) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.ALLOC;
    }
  }

  record ResourceUpdate(Timestamp expiration) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.RESOURCE_UPDATE;
    }
  }

  record PrologStart(String description) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.PROLOG_START;
    }
  }

  record PrologFinish(String description, int status) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.PROLOG_FINISH;
    }
  }

  /**
   * The tasks have ended. The status is a wait status, as wait(2) gives it.
   *
   * @param endedAt when, if no backend was there to see it; otherwise {@link Timestamp#NEVER}
   */
  record Finish(int status, Timestamp endedAt) implements JobEvent {

    public Finish(int status) {
      this(status, Timestamp.NEVER);
    }

    /** News that comes within a second is not late, but only on its usual way. */
    public static Finish at(Timestamp ended, Timestamp recorded, int status) {
      return new Finish(
          status, ended.plus(Duration.ofSeconds(1)).isBefore(recorded) ? ended : Timestamp.NEVER);
    }

    public boolean isLate() {
      return !endedAt.equals(Timestamp.NEVER);
    }

    @Override
    public JobEventType type() {
      return JobEventType.FINISH;
    }
  }

  record EpilogStart(String description) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.EPILOG_START;
    }
  }

  record EpilogFinish(String description, int status) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.EPILOG_FINISH;
    }
  }

  record Release(String ranks, boolean isFinal) implements JobEvent {
    public static final Release ALL = new Release("all", true);

    @Override
    public JobEventType type() {
      return JobEventType.RELEASE;
    }
  }

  /**
   * An exception, from severity 0, which ends the job, to 7.
   *
   * @param waitStatus that of the task whose exit raised it, or {@link #NO_STATUS}
   */
  record Raised(String exceptionType, int severity, String note, long userid, int waitStatus)
      implements JobEvent {
    public static final int NO_STATUS = -1;
    public static final int FATAL = 0;
    public static final int MILDEST = 7;

    public Raised(String exceptionType, int severity, String note, long userid) {
      this(exceptionType, severity, note, userid, NO_STATUS);
    }

    public boolean isFatal() {
      return severity == FATAL;
    }

    @Override
    public JobEventType type() {
      return JobEventType.EXCEPTION;
    }
  }

  record SetFlags(List<String> flags) implements JobEvent {
    /** The job's R came with its jobspec, and takes nothing from other jobs. */
    public static final String ALLOC_BYPASS = "alloc-bypass";

    /** The instance's owner has updated it, so its user may not. */
    public static final String IMMUTABLE = "immutable";

    @Override
    public JobEventType type() {
      return JobEventType.SET_FLAGS;
    }
  }

  record Memo(String json, boolean isVolatile) implements JobEvent {
    public Memo(String json) {
      this(json, false);
    }

    @Override
    public JobEventType type() {
      return isVolatile ? JobEventType.VOLATILE_MEMO : JobEventType.MEMO;
    }
  }

  record Other(String eventName, String contextJson) implements JobEvent {

    @Override
    public JobEventType type() {
      return JobEventType.OTHER;
    }
  }

  /**
   * Resources are held for a job that stays in SCHED, while the run hook is asked and while any
   * victims leave them. Leaving SCHED voids the hold.
   */
  record Dispatch(ResourceSet resources, List<JobId> victims) implements JobEvent {
    @Override
    public JobEventType type() {
      return JobEventType.DISPATCH;
    }
  }

  /**
   * A hold is given up.
   *
   * @param refusals how often the job has now been refused
   */
  record DispatchReject(String reason, int refusals, Timestamp retryAt) implements JobEvent {
    @Override
    public JobEventType type() {
      return JobEventType.DISPATCH_REJECT;
    }
  }

  /**
   * A running job is to give way, once its grace time is over.
   *
   * @param by null if a person asked
   */
  record Preempt(PreemptMode mode, @Nullable JobId by, Timestamp actAt, long userid)
      implements JobEvent {
    @Override
    public JobEventType type() {
      return JobEventType.PREEMPT;
    }
  }

  /**
   * Its tasks are stopped. It gives up its cores, and its memory too if it is taken to be swapped
   * out.
   */
  record Suspend(boolean swapped) implements JobEvent {
    @Override
    public JobEventType type() {
      return JobEventType.SUSPEND;
    }
  }

  /**
   * Posted to both a preempted job and the one that replaces it, which has the age of the first in
   * their line.
   */
  record Requeue(JobId from, JobId to, JobId first, Timestamp firstSubmitted) implements JobEvent {
    @Override
    public JobEventType type() {
      return JobEventType.REQUEUE;
    }
  }

  /**
   * What another system's log says of a job that the other events have no place for.
   *
   * @param coresByHost in the order of the job's R, or empty if the log does not say
   * @param computingShare the part of the time from its start to its end in which it was not
   *     suspended
   * @param unknown the bits of the facts that the log lacks
   */
  record Imported(
      String sourceId,
      String user,
      int nodes,
      long cores,
      long gpus,
      long memoryBytes,
      List<Integer> coresByHost,
      double computingShare,
      int unknown)
      implements JobEvent {
    public boolean lacks(UnknownFact fact) {
      return (unknown & fact.bit()) != 0;
    }

    @Override
    public JobEventType type() {
      return JobEventType.IMPORT;
    }
  }

  /**
   * What a job's processes have used: their CPU time, and the most memory that they held at once.
   */
  record Measured(Duration cpuTime, long maxRssBytes) implements JobEvent {
    @Override
    public JobEventType type() {
      return JobEventType.USAGE;
    }
  }
}
