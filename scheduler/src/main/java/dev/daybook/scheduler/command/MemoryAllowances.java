package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Follower;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.state.StateView;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Bounds the memory that each guest, and all users together, can make the daemon keep, by an
 * estimate of what each job takes until it is purged.
 */
public final class MemoryAllowances implements Follower {
  /** Room for what a client says by itself in a cancel, such as that it was interrupted. */
  private static final int PLAIN_NOTE_CHARS = 64;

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

  /** Lower than the owner's limit, so that guests cannot keep the owner from working. */
  private final long guestsLimit;

  private final Map<Long, Long> byUser = new HashMap<>();
  private final Map<JobId, Long> changesByJob = new HashMap<>();

  /** Counting begins at the first guest's request, so a site without guests keeps no index. */
  private boolean following;

  private final Ledger ledger;
  private final StateView state;
  private final Supplier<Config> config;

  public MemoryAllowances(Ledger ledger, Supplier<Config> config, long heapBytes) {
    this.ledger = ledger;
    this.state = ledger.state();
    this.config = config;
    this.jobsLimit = Math.max(0, heapBytes - BASE_BYTES) / 2;
    this.guestsLimit = jobsLimit / 10 * 9;
  }

  /** A line for {@code status}, once any user's jobs are refused for lack of memory. */
  public Optional<String> problem() {
    return state.jobBytes() < guestsLimit
        ? Optional.empty()
        : Optional.of(
            outOfMemory()
                + "; new jobs are refused"
                + (state.jobBytes() < jobsLimit ? " to guests" : ""));
  }

  private String outOfMemory() {
    return "the backend's memory is full, with "
        + state.jobs().size()
        + " jobs: its owner must cancel and purge some, or restart it with a larger -Xmx in DAYBOOK_JAVA_OPTS";
  }

  private void requireBelow(long limit) {
    if (state.jobBytes() >= limit) {
      throw new Rejection(Rejection.Kind.NO_SPACE, outOfMemory());
    }
  }

  void requireRoomForJob(Caller caller) {
    requireBelow(caller.isOwner() ? jobsLimit : guestsLimit);
    if (!caller.isOwner()) {
      requireGuestsRoom(caller);
    }
  }

  /** Refuses a guest's change if the guest is out of room, or the job has had too many. */
  void requireRoomToChange(Caller caller, Job job) {
    if (caller.isOwner()) {
      return;
    }
    requireBelow(jobsLimit);
    requireGuestsRoom(caller);
    if (hasTooManyChanges(job)) {
      throw new Rejection(
          Rejection.Kind.NO_SPACE,
          "job "
              + job.id().f58Plain()
              + " has had too many changes; it can only be cancelled, without a note");
    }
  }

  /**
   * Says whether to post an exception, or refuses it. A plain cancel is never refused, since a job
   * must be able to end. It is only passed over, if the job is ending already and its user is out
   * of room.
   */
  boolean admits(Caller caller, Job job, JobEvent.Raised exception) {
    if (!exception.isFatal() || exception.note().length() > PLAIN_NOTE_CHARS) {
      requireRoomToChange(caller, job);
      return true;
    }
    return caller.isOwner()
        || job.state() != JobState.CLEANUP
        || !(isOutOfRoom(caller) || hasTooManyChanges(job));
  }

  private void requireGuestsRoom(Caller caller) {
    if (isOutOfRoom(caller)) {
      throw new Rejection(
          Rejection.Kind.NO_SPACE,
          "your jobs take all the "
              + Sizes.format(config.get().access().guestBytes())
              + " of access.guest-memory; cancel some, without a note, and have them purged");
    }
  }

  private boolean isOutOfRoom(Caller guest) {
    beginCounting();
    return byUser.getOrDefault(guest.userid(), 0L) >= config.get().access().guestBytes();
  }

  private boolean hasTooManyChanges(Job job) {
    return changesByJob.getOrDefault(job.id(), 0L) >= MAX_CHANGES_BYTES;
  }

  private void beginCounting() {
    if (!following) {
      following = true;
      state.jobs().stream()
          .filter(job -> job.userid() != ledger.owner())
          .forEach(job -> job.eventlog().forEach(logged -> charge(job, logged.event())));
      ledger.addFollower(this);
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (after.userid() == ledger.owner()) {
      return;
    }
    if (event.type() == JobEventType.PURGE) {
      long bytes =
          Objects.requireNonNullElse(changesByJob.remove(after.id()), 0L)
              + before.eventlog().stream()
                  .map(Job.Logged::event)
                  .filter(logged -> !isChange(logged))
                  .mapToLong(MemoryAllowances::bytes)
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
