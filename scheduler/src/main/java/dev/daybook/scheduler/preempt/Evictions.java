package dev.daybook.scheduler.preempt;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.PreemptConfig;
import dev.daybook.scheduler.core.AllocationManager;
import dev.daybook.scheduler.core.Deadlines;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.execution.ExecutorDriver;
import dev.daybook.scheduler.plan.Preemptibility;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.PreemptMode;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Prerequisite;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries out each {@code preempt} when its grace time is over. Once made, a request stands,
 * whatever becomes of the job that it was made for.
 */
public final class Evictions implements AllocationManager {
  /** A suspension that is not confirmed within this has failed. */
  private static final Duration SUSPEND_TIMEOUT = Duration.ofSeconds(10);

  private static final int WARNING = 2;

  private final Ledger ledger;
  private final Supplier<Config> config;
  private final ExecutorDriver launcher;
  private final Deadlines<JobId> graceEnds;
  private final Deadlines<JobId> confirmations;

  public Evictions(Ledger ledger, Supplier<Config> config, ExecutorDriver launcher) {
    this.ledger = ledger;
    this.config = config;
    this.launcher = launcher;
    this.graceEnds = new Deadlines<>(ledger);
    this.confirmations = new Deadlines<>(ledger);
  }

  /**
   * Asks a job to give way to another, as its queue says; one that only offered to is cancelled.
   */
  public void evict(Job victim, JobId by) {
    if (victim.state() == JobState.RUN
        && !victim.isSuspended()
        && victim.interruption().request() == null) {
      PreemptConfig queue = config.get().queue(victim.queue()).preempt();
      ledger.post(
          victim.id(),
          new JobEvent.Preempt(
              Objects.requireNonNullElse(queue.mode(), PreemptMode.CANCEL),
              by,
              ledger.now().plus(queue.grace()),
              ledger.owner()));
    }
  }

  @Override
  public void recover(Job job) {
    JobEvent.Preempt request = requestOf(job);
    if (request != null) {
      graceEnds.set(job.id(), request.actAt());
      if (request.mode() == PreemptMode.CHECKPOINT) {
        launcher.signal(job, config.get().queue(job.queue()).preempt().checkpointSignal());
      }
    }
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.PREEMPT) {
      recover(after);
    } else if (requestOf(before) != null && requestOf(after) == null) {
      graceEnds.clear(after.id());
      confirmations.clear(after.id());
    }
  }

  @Override
  public Timestamp due() {
    return Timestamp.min(graceEnds.earliest(), confirmations.earliest());
  }

  @Override
  public void work() {
    graceEnds.drain(ledger.now(), id -> carryOut(ledger.state().job(id)));
    confirmations.drain(
        ledger.now(),
        id ->
            failedToSuspend(
                ledger.state().job(id), "not confirmed within " + Fsd.format(SUSPEND_TIMEOUT)));
  }

  private void carryOut(Job job) {
    JobEvent.Preempt request = requireNonNull(requestOf(job));
    switch (request.mode()) {
      case SUSPEND -> {
        if (job.jobspec().simulation() != null) {
          ledger.post(job.id(), new JobEvent.Suspend(config.get().scheduler().assumeSwap()));
        } else {
          launcher.suspend(job);
          confirmations.set(job.id(), ledger.now().plus(SUSPEND_TIMEOUT));
        }
      }
      case REQUEUE, CHECKPOINT, CANCEL -> {
        if (job.jobspec().simulation() == null) {
          // The job may have finished while the backend was down or stalled.
          launcher.confirm(job);
        } else {
          stillThere(job);
        }
      }
    }
  }

  /** Ends a job whose grace time is over. */
  public void stillThere(Job job) {
    JobEvent.Preempt request = requestOf(job);
    if (request == null
        || request.mode() == PreemptMode.SUSPEND
        || request.actAt().isAfter(ledger.now())) {
      return;
    }
    if (request.mode() == PreemptMode.CANCEL) {
      cancel(job);
    } else {
      requeue(job);
    }
  }

  /**
   * Takes the executor's answer to a request, known by its time. The problem is empty on success.
   */
  public void answered(Job job, Timestamp actAt, String problem) {
    JobEvent.Preempt request = requestOf(job);
    if (request == null
        || request.mode() != PreemptMode.SUSPEND
        || !request.actAt().equals(actAt)) {
      return;
    }
    if (problem.isEmpty()) {
      ledger.post(job.id(), new JobEvent.Suspend(config.get().scheduler().assumeSwap()));
    } else {
      failedToSuspend(job, problem);
    }
  }

  /** A job that exits when told to checkpoint has saved its work, not finished it. */
  public void exited(Job job, Timestamp when) {
    JobEvent.Preempt request = requestOf(job);
    if (request != null
        && request.mode() == PreemptMode.CHECKPOINT
        && !endedBeforeTheRequest(job, when)) {
      requeue(job);
    }
  }

  /** By a clear margin, as a file's time is coarse and a job may be quick to obey. */
  private static boolean endedBeforeTheRequest(Job job, Timestamp ended) {
    JobEvent.Preempt request = requestOf(job);
    return job.eventlog().stream()
        .anyMatch(
            logged ->
                logged.event().equals(request)
                    && ended.plus(Duration.ofSeconds(2)).isBefore(logged.time()));
  }

  /**
   * A job that a person asked to stop goes on. So does a victim under Flux, where Daybook may only
   * lack the right to stop it. Any other victim is requeued.
   */
  private void failedToSuspend(Job job, String problem) {
    ledger.raise(
        job.id(), Preemptibility.FAILED_SUSPENSION, WARNING, "could not be suspended: " + problem);
    if (requireNonNull(requestOf(job)).by() == null || config.get().attached()) {
      ledger.post(job.id(), JobEvent.Plain.RESUME);
    } else {
      requeue(job);
    }
  }

  private void cancel(Job job) {
    ledger.raise(
        job.id(),
        "preempt",
        JobEvent.Raised.FATAL,
        "preempted by " + requireNonNull(requestOf(job)).by());
  }

  /** RFC 21 has no way back from RUN, so a new job takes over, once the old one is wholly gone. */
  private void requeue(Job job) {
    if (!job.jobspec().mayRunAgain()) {
      cancel(job);
      return;
    }
    JobId next = ledger.state().lastId().nextSpare();
    JobEvent link = new JobEvent.Requeue(job.id(), next, job.firstId(), job.firstSubmitted());
    JobEvent.Submit old = job.submit();
    String note = "preempted by " + requireNonNull(requestOf(job)).by() + "; requeued as " + next;
    ledger.post(job.id(), link);
    ledger.raise(job.id(), "preempt", JobEvent.Raised.FATAL, note);
    ledger.post(
        next,
        new JobEvent.Submit(
            old.userid(),
            job.urgency(),
            old.flags(),
            job.jobspec(),
            old.jobName(),
            old.arrayIndex(),
            old.secrets()));
    ledger.post(next, link);
    ledger.post(
        next,
        new JobEvent.DependencyAdd(
            Prerequisite.after(Prerequisite.Kind.AFTER_ANY, job.id()).description()));
    ledger.post(next, JobEvent.Plain.VALIDATE);
  }

  private static JobEvent.@Nullable Preempt requestOf(Job job) {
    return job.state() == JobState.RUN ? job.interruption().request() : null;
  }
}
