package dev.daybook.backend.service;

import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.Context;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Manager;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.State;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Bounds the memory that each guest, and all users together, can make the daemon keep, by an
 * estimate of what each job takes until it is purged. Any thread may wrap a command; the rest is
 * the engine's.
 */
public final class Allowances implements Manager {
  /** A job with its usual events, apart from its jobspec. */
  private static final int JOB_BYTES = 512;

  private static final int DEPENDENCY_BYTES = 128;

  /** Far more than a change takes, so that their number is bounded along with their text. */
  private static final int CHANGE_BYTES = 256;

  private static final int MAX_CHANGES_BYTES = 256 << 10;

  /** What the daemon needs with no job at all. */
  private static final long BASE_BYTES = 32 << 20;

  /** The rest of the heap is for a restart, which copies every pending job, and for listings. */
  private final long jobsLimit;

  /** So that guests cannot keep the owner from working. */
  private final long guestsLimit;

  private final Map<Long, Long> byUser = new HashMap<>();
  private final Map<JobId, Long> changesByJob = new HashMap<>();

  /** Counting begins at the first guest's request, so a site without guests keeps no index. */
  private boolean following;

  private long owner;

  public Allowances(long heapBytes) {
    this.jobsLimit = Math.max(0, heapBytes - BASE_BYTES) / 2;
    this.guestsLimit = jobsLimit / 10 * 9;
  }

  /** A line for {@code status}, once any user's jobs are refused for lack of memory. */
  public Optional<String> problem(State state) {
    return state.jobBytes() < guestsLimit
        ? Optional.empty()
        : Optional.of(
            outOfMemory(state)
                + "; new jobs are refused"
                + (state.jobBytes() < jobsLimit ? " to guests" : ""));
  }

  private static String outOfMemory(State state) {
    return "the backend's memory is full, with "
        + state.jobs().size()
        + " jobs: its owner must cancel and purge some, or restart it with a larger -Xmx in DAYBOOK_JAVA_OPTS";
  }

  private static void requireRoom(State state, long limit) {
    if (state.jobBytes() >= limit) {
      throw new Rejection(Rejection.Kind.NO_SPACE, outOfMemory(state));
    }
  }

  /** Refuses a submission once there is no room for it. */
  public <R> Command<R> submitting(Caller caller, Command<R> command) {
    Command<R> allowed = changing(caller, List.of(), command);
    return context -> {
      requireRoom(context.state(), caller.isOwner() ? jobsLimit : guestsLimit);
      return allowed.execute(context);
    };
  }

  /** Refuses a guest's change, too, if a job has had too many. */
  public <R> Command<R> changing(Caller caller, List<JobId> ids, Command<R> command) {
    if (caller.isOwner()) {
      return command;
    }
    return context -> {
      follow(context.ledger());
      requireRoom(context.state(), jobsLimit);
      if (isUsed(context, caller)) {
        throw new Rejection(
            Rejection.Kind.NO_SPACE,
            "your jobs take all the "
                + Sizes.format(context.config().access().guestBytes())
                + " of access.guest-memory; cancel some, without a note, and have them purged");
      }
      for (JobId id : ids) {
        Job job = context.state().jobs().find(id);
        if (job != null && isFull(id)) {
          caller.requireAccess(job);
          throw new Rejection(
              Rejection.Kind.NO_SPACE,
              "job "
                  + id.f58Plain()
                  + " has had too many changes; it can only be cancelled, without a note");
        }
      }
      return command.execute(context);
    };
  }

  /** A job can always be ended, but a guest who is out of room does not get to end it twice. */
  public boolean mayCancel(Context context, Caller caller, JobId id) {
    if (caller.isOwner()) {
      return true;
    }
    follow(context.ledger());
    Job job = context.state().jobs().find(id);
    return job == null
        || job.userid() != caller.userid()
        || job.state() != JobState.CLEANUP
        || !(isUsed(context, caller) || isFull(id));
  }

  private boolean isUsed(Context context, Caller caller) {
    return byUser.getOrDefault(caller.userid(), 0L) >= context.config().access().guestBytes();
  }

  private boolean isFull(JobId id) {
    return changesByJob.getOrDefault(id, 0L) >= MAX_CHANGES_BYTES;
  }

  private void follow(Ledger ledger) {
    if (!following) {
      following = true;
      owner = ledger.owner();
      ledger.state().jobs().stream()
          .filter(job -> job.userid() != owner)
          .forEach(job -> job.eventlog().forEach(logged -> charge(job, logged.event())));
      ledger.addFollower(this);
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (after.userid() == owner) {
      return;
    }
    if (event.type() == JobEventType.PURGE) {
      long bytes =
          Objects.requireNonNullElse(changesByJob.remove(after.id()), 0L)
              + before.eventlog().stream()
                  .map(Job.Logged::event)
                  .filter(logged -> !isChange(logged))
                  .mapToLong(Allowances::bytes)
                  .sum();
      byUser.computeIfPresent(after.userid(), (user, used) -> used > bytes ? used - bytes : null);
    } else {
      charge(after, event);
    }
  }

  private void charge(Job job, JobEvent event) {
    long bytes = bytes(event);
    if (bytes > 0) {
      byUser.merge(job.userid(), bytes, Long::sum);
      if (isChange(event)) {
        changesByJob.merge(job.id(), bytes, Long::sum);
      }
    }
  }

  private static boolean isChange(JobEvent event) {
    return event.type() != JobEventType.SUBMIT && event.type() != JobEventType.DEPENDENCY_ADD;
  }

  private static long bytes(JobEvent event) {
    return switch (event.type()) {
      case SUBMIT -> {
        JobEvent.Submit submit = (JobEvent.Submit) event;
        yield JOB_BYTES
            + submit.jobspec().document().length()
            + Objects.toString(submit.jobName(), "").length();
      }
      case DEPENDENCY_ADD -> DEPENDENCY_BYTES;
      case URGENCY -> CHANGE_BYTES;
      case MEMO, VOLATILE_MEMO -> CHANGE_BYTES + ((JobEvent.Memo) event).json().length();
      case EXCEPTION -> CHANGE_BYTES + ((JobEvent.Raised) event).note().length();
      case JOBSPEC_UPDATE ->
          CHANGE_BYTES + ((JobEvent.JobspecUpdate) event).result().document().length();
      default -> 0;
    };
  }
}
