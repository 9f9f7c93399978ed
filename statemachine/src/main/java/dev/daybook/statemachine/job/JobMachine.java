package dev.daybook.statemachine.job;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What each event does to a job. */
public final class JobMachine {
  private JobMachine() {}

  public static Job create(JobId id, Timestamp time, JobEvent.Submit submit) {
    return new Job(id, time, submit);
  }

  /** The job after an event. The one given is left as it was. */
  public static Job apply(Job job, Timestamp time, JobEvent event) {
    Job next = job.copy();
    advance(next, time, event);
    if (job.restarts.takes(job.state, event.type())) {
      next.restarts = job.restarts.append(time, event);
    } else if (isLogged(job, event)) {
      next.eventlog =
          job.restarts.isEmpty()
              ? job.eventlog.append(job.lastLogged, time, event)
              : job.eventlog.append(job.lastLogged, job.restarts, time, event);
      next.restarts = RestartEvents.NONE;
      next.lastLogged = time;
    }
    return next;
  }

  /** The job as a restart leaves it. The one given is left as it was. */
  public static Job withoutVolatileMemos(Job job) {
    Job next = job.copy();
    next.changeDetails().recentMemos = null;
    return next;
  }

  /** The job, with the offsets that its times are shown by. The one given is left as it was. */
  @SuppressWarnings("ReferenceEquality") // Nearly always there has been no step, and both are NONE.
  public static Job withClock(Job job, ClockOffsets clock) {
    if (job.clock == clock) {
      return job;
    }
    Job next = job.copy();
    next.clock = clock;
    return next;
  }

  /** When an event befell a job, which for a late {@code finish} is before it was recorded. */
  public static Timestamp timeOf(Job job, Timestamp recorded, JobEvent event) {
    return event instanceof JobEvent.Finish finish && finish.isLate()
        ? Timestamp.min(recorded, Timestamp.max(job.lastLogged, finish.endedAt()))
        : recorded;
  }

  /** Whether an event joins the job's own eventlog. The journal has the others too. */
  public static boolean isLogged(Job before, JobEvent event) {
    return switch (event.type()) {
      case PRIORITY -> before.state == JobState.PRIORITY;
      case ESTIMATE, DISPATCH, VOLATILE_MEMO, USAGE, PURGE -> false;
      default -> true;
    };
  }

  /** Changes a job that nobody else can see yet. */
  static Job advance(Job job, Timestamp time, JobEvent event) {
    JobState state = Transitions.next(job.state, event);
    if (state == null) {
      throw new IllegalEventException(
          "job " + job.id() + ": " + event.eventName() + " cannot happen in state " + job.state);
    }
    record(job, time, event);
    if (state != job.state) {
      enter(job, state, time);
    }
    return job;
  }

  private static void record(Job job, Timestamp time, JobEvent event) {
    switch (event.type()) {
      case DEPENDENCY_ADD -> {
        job.openDependencies++;
        job.hadDependencies = true;
      }
      case DEPENDENCY_REMOVE -> removeDependency(job);
      case PRIORITY -> job.priority = ((JobEvent.Priority) event).priority();
      case FLUX_RESTART -> job.priority = job.state.isPending() ? Job.NO_PRIORITY : job.priority;
      case URGENCY -> job.urgency = ((JobEvent.Urgency) event).urgency();
      case JOBSPEC_UPDATE -> job.jobspec = ((JobEvent.JobspecUpdate) event).result();
      case ESTIMATE -> job.estimate = ((JobEvent.Estimate) event).start();
      case ALLOC -> allocate(job.changeDetails(), (JobEvent.Alloc) event, job.jobspec);
      case RESOURCE_UPDATE ->
          job.changeDetails().expiration = ((JobEvent.ResourceUpdate) event).expiration();
      case USAGE -> job.changeDetails().usage = (JobEvent.Measured) event;
      case IMPORT -> job.changeDetails().imported = (JobEvent.Imported) event;
      case START -> job.changeDetails().started = time;
      case FINISH -> {
        JobDetails details = job.changeDetails();
        details.waitStatus = ((JobEvent.Finish) event).status();
        details.succeeded |= job.state == JobState.RUN && details.waitStatus == 0;
      }
      case RELEASE -> job.changeDetails().released |= ((JobEvent.Release) event).isFinal();
      case FREE, DISPLACE -> job.changeDetails().occupancy = null;
      case PROLOG_START -> job.changeDetails().prolog = Phase.RUNNING;
      case PROLOG_FINISH -> {
        JobDetails details = job.changeDetails();
        details.prolog = Phase.DONE;
        details.prologEnded = time;
      }
      case EPILOG_START -> job.changeDetails().epilog = Phase.RUNNING;
      case EPILOG_FINISH -> job.changeDetails().epilog = Phase.DONE;
      case DISPATCH -> hold(job, (JobEvent.Dispatch) event);
      case DISPATCH_REJECT -> {
        job.changeDetails().refusal = (JobEvent.DispatchReject) event;
        job.estimate = Timestamp.NEVER;
        hold(job, null);
      }
      case PREEMPT ->
          job.changeDetails().interruption = job.interruption().requested((JobEvent.Preempt) event);
      case SUSPEND -> {
        job.changeDetails().interruption =
            job.interruption().suspended(time, (JobEvent.Suspend) event);
        job.changeDetails().occupancy =
            Occupancy.suspended(job.grantedResources(), job.interruption().swapped());
      }
      case RESUME_REQUEST -> job.changeDetails().interruption = job.interruption().askedToResume();
      case RESUME -> {
        job.changeDetails().interruption = job.interruption().resumed(time);
        job.changeDetails().occupancy = Occupancy.of(job.grantedResources(), job.jobspec);
      }
      case REQUEUE -> job.changeDetails().requeue = (JobEvent.Requeue) event;
      case EXCEPTION -> raise(job, (JobEvent.Raised) event);
      case MEMO, VOLATILE_MEMO -> note(job, time, (JobEvent.Memo) event);
      case SET_FLAGS ->
          job.changeDetails().bypassesScheduler |=
              ((JobEvent.SetFlags) event).flags().contains(JobEvent.SetFlags.ALLOC_BYPASS);
      // These events change at most the job's state. The rest of their meaning is in the eventlog.
      case SUBMIT, VALIDATE, INVALIDATE, DEPEND, CLEAN, OTHER, PURGE -> {}
    }
  }

  private static void allocate(JobDetails details, JobEvent.Alloc alloc, Jobspec jobspec) {
    details.alloc = alloc;
    details.expiration = alloc.resources().expiration();
    details.hold = null;
    details.occupancy =
        details.bypassesScheduler ? Occupancy.NOTHING : Occupancy.of(alloc.resources(), jobspec);
  }

  private static void note(Job job, Timestamp time, JobEvent.Memo memo) {
    if (memo.isVolatile() || job.hasVolatileMemos()) {
      job.changeDetails().recentMemos =
          Objects.requireNonNullElse(job.details.recentMemos, Eventlog.EMPTY)
              .append(time, time, memo);
    }
  }

  private static void removeDependency(Job job) {
    if (!job.hasOpenDependencies()) {
      throw new IllegalEventException("job " + job.id() + " has no dependency to remove");
    }
    job.openDependencies--;
  }

  /** A hold on victims' resources takes up nothing yet: they still do. */
  private static void hold(Job job, JobEvent.@Nullable Dispatch hold) {
    JobDetails details = job.changeDetails();
    details.hold = hold;
    details.occupancy =
        hold != null && hold.victims().isEmpty()
            ? Occupancy.of(hold.resources(), job.jobspec)
            : null;
  }

  private static void raise(Job job, JobEvent.Raised raised) {
    JobDetails details = job.changeDetails();
    details.endedByException |= raised.isFatal() && job.state != JobState.CLEANUP;
    if (details.worstException == null || raised.severity() < details.worstException.severity()) {
      details.worstException = raised;
    }
  }

  private static void enter(Job job, JobState state, Timestamp time) {
    job.state = state;
    job.estimate = Timestamp.NEVER;
    if (job.hold() != null) {
      hold(job, null);
    }
    switch (state) {
      case DEPEND -> job.enteredDepend = time;
      case PRIORITY -> job.enteredPriority = Objects.requireNonNullElse(job.enteredPriority, time);
      case SCHED -> job.enteredSched = Objects.requireNonNullElse(job.enteredSched, time);
      case RUN -> job.changeDetails().enteredRun = time;
      case CLEANUP -> job.changeDetails().enteredCleanup = time;
      case NEW, INACTIVE -> {}
    }
  }
}
