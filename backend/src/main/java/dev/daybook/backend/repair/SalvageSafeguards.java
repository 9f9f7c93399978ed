package dev.daybook.backend.repair;

import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Guards against what lost records may have said, where no later record settles it. */
final class SalvageSafeguards {
  /** Events that prove that a job had not run before them. */
  private static final Set<JobEventType> BEFORE_A_RUN =
      EnumSet.of(
          JobEventType.SUBMIT,
          JobEventType.DEPENDENCY_REMOVE,
          JobEventType.DEPEND,
          JobEventType.PRIORITY,
          JobEventType.FLUX_RESTART,
          JobEventType.ALLOC);

  /** RFC 19 puts the milliseconds since the instance began above these bits. */
  private static final int ID_TIME_SHIFT = 24;

  /** The age taken for an instance of which neither the beginning nor any job is left. */
  private static final Duration ASSUMED_AGE = Duration.ofDays(365);

  private static final String PLACEHOLDER =
      """
      {"version": 1,
       "resources": [
         {"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}],
       "tasks": [{"command": ["salvage"], "slot": "task", "count": {"per_slot": 1}}],
       "attributes": {"system": {"duration": 0}}}
      """;

  private final RecordRepairer mender;
  private final State state;

  /** The active jobs that a record since the last gap accounts for. */
  private final Set<JobId> accountedFor = new HashSet<>();

  private boolean hasGap;

  /** An id, and a time that is no later than when it was given. */
  private long anchorId;

  private Timestamp anchorTime;

  SalvageSafeguards(RecordRepairer mender) {
    this.mender = mender;
    this.state = mender.state();
    anchorTime = state.origin();
  }

  void gap() {
    hasGap = true;
    accountedFor.clear();
  }

  /** Call after the record has been mended. */
  void observe(Transaction transaction) {
    if (!hasGap) {
      anchorTime = Timestamp.min(anchorTime, transaction.time());
    }
    for (Entry entry : transaction.entries()) {
      if (entry instanceof Entry.OfJob ofJob) {
        observe(transaction.time(), ofJob.id(), ofJob.event().type());
      }
    }
  }

  private void observe(Timestamp time, JobId id, JobEventType type) {
    if (type == JobEventType.SUBMIT) {
      anchorId = id.value();
      anchorTime = time;
    }
    Job job = state.jobs().find(id);
    if (job == null || !job.state().isActive()) {
      accountedFor.remove(id);
    } else if (hasGap && (job.wasAllocated() || BEFORE_A_RUN.contains(type))) {
      accountedFor.add(id);
    }
  }

  /** Holds a pending job that may have run, or that waits for one that is lost. */
  void protect(JobId id) {
    Job job = state.job(id);
    boolean unaccounted = hasGap && !accountedFor.contains(id);
    if (job.state() == JobState.RUN && unaccounted) {
      mender.mark(id, SalvageOutcome.UNCERTAIN);
    }
    if (!job.state().isPending()) {
      return;
    }
    List<String> orphaned = job.openDependencies().stream().filter(this::namesLostJob).toList();
    if (!orphaned.isEmpty() && job.state() == JobState.DEPEND) {
      orphaned.forEach(each -> mender.post(id, new JobEvent.DependencyRemove(each)));
      hold(id, "the job that it depends on is lost (" + String.join(", ", orphaned) + ")");
    } else if (unaccounted) {
      hold(id, "lost records may have started or canceled it");
    }
  }

  private boolean namesLostJob(String dependency) {
    return Prerequisite.parse(dependency)
        .filter(each -> each.namesJob() && state.jobs().find(each.antecedent()) == null)
        .isPresent();
  }

  private void hold(JobId id, String reason) {
    String note = "held by salvage: " + reason;
    mender.post(
        id,
        new JobEvent.Raised(
            RecordRepairer.EXCEPTION_TYPE, JobEvent.Raised.MILDEST, note, mender.owner()));
    mender.post(id, new JobEvent.Urgency(JobEvent.Urgency.HOLD, mender.owner()));
    mender.mark(id, SalvageOutcome.HELD);
  }

  /**
   * Uses up an id above any that a lost record can have given by now, with a job that is withdrawn
   * as it is submitted.
   */
  void retireLostIds(Timestamp wallTime) {
    if (!hasGap) {
      return;
    }
    Timestamp latest =
        Timestamp.max(Timestamp.max(wallTime, wallTime.minus(state.clockOffset())), state.time());
    Duration sinceAnchor =
        anchorTime.equals(Timestamp.NEVER) ? ASSUMED_AGE : anchorTime.until(latest);
    long highest = Math.max(anchorId + (sinceAnchor.toMillis() << ID_TIME_SHIFT), highestSeen());
    // The margin covers the rounding of times, and ids given within one millisecond.
    JobId id = new JobId(highest + (2L << ID_TIME_SHIFT));
    Jobspec jobspec = Submission.parse(Json.parse(PLACEHOLDER)).jobspec();
    mender.post(
        id, new JobEvent.Submit(mender.owner(), JobEvent.Urgency.HOLD, 0, jobspec, null, -1, null));
    mender.post(id, JobEvent.Plain.INVALIDATE);
  }

  private long highestSeen() {
    long mentioned = mender.fates().isEmpty() ? 0 : mender.fates().lastKey().value();
    return Math.max(mentioned, state.lastId().value());
  }
}
