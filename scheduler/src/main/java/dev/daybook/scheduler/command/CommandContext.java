package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.dispatch.Dispatcher;
import dev.daybook.scheduler.execution.ExecutorDriver;
import dev.daybook.scheduler.execution.Housekeeper;
import dev.daybook.scheduler.execution.Scripts;
import dev.daybook.scheduler.execution.TimeLimits;
import dev.daybook.scheduler.preempt.Evictions;
import dev.daybook.scheduler.priority.Multifactor;
import dev.daybook.scheduler.priority.Prioritizer;
import dev.daybook.scheduler.purge.AgeCutoffs;
import dev.daybook.scheduler.purge.Purger;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.StateView;

/** What a command may consult and post to. */
public record CommandContext(
    Ledger ledger,
    Config config,
    Admission admission,
    MemoryAllowances allowances,
    Prioritizer prioritizer,
    ExecutorDriver launcher,
    TimeLimits timeLimits,
    Purger purger,
    AgeCutoffs ages,
    Multifactor multifactor,
    Dispatcher dispatcher,
    Evictions evictions,
    Scripts scripts,
    Housekeeper housekeeper) {
  public StateView state() {
    return ledger.state();
  }

  /**
   * The id to act on for a request that a job's own processes may make too. While they are there,
   * it is about them, and afterwards about the job that has replaced them.
   */
  JobId whileRunning(JobId id) {
    Job job = state().jobs().find(id);
    return job == null || job.state().isActive() ? id : latest(id);
  }

  /** The id to act on: that of a requeued job stands for the job that replaces it. */
  JobId latest(JobId id) {
    Job job = state().jobs().find(id);
    return job == null ? id : state().latestAttempt(job).id();
  }

  /**
   * An active job that the caller may change.
   *
   * @param ifMissing what to answer for an unknown or inactive one; Flux's topics differ in this
   * @param rule what to tell a guest whose job it is not
   */
  Job activeJob(Caller caller, JobId id, Rejection.Kind ifMissing, String rule) {
    Job job = state().jobs().find(id);
    if (job == null) {
      throw new Rejection(ifMissing, "unknown job id");
    }
    caller.requireAccess(job, rule);
    if (!job.state().isActive()) {
      throw new Rejection(ifMissing, "job is inactive");
    }
    return job;
  }

  /** For a command that is the owner's alone. */
  Job activeJob(Caller caller, JobId id) {
    caller.requireOwner();
    return activeJob(caller, id, Rejection.Kind.NOT_FOUND, "");
  }
}
