package dev.daybook.scheduler.command;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.execution.ScriptFailure;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * News of a job from the executor or a plugin. It cannot be refused, and may come late or twice, so
 * each kind checks whether it still says anything new.
 */
public sealed interface Report {
  JobId id();

  void record(CommandContext context, Job job);

  /** For a job that has been purged since. */
  default void recordWithoutJob(CommandContext context) {}

  record Started(JobId id) implements Report {
    @Override
    public void record(CommandContext context, Job job) {
      if (isExecuting(job) && job.started() == null) {
        context.ledger().post(id, JobEvent.Plain.START);
      }
    }
  }

  /** The executor had not seen the job end when it was asked, so a deadline may be acted on. */
  record StillThere(JobId id) implements Report {

    @Override
    public void record(CommandContext context, Job job) {
      context.timeLimits().stillThere(job);
      context.evictions().stillThere(context.state().job(id));
    }
  }

  record Failed(JobId id, String type, int severity, String note) implements Report {
    public Failed(JobId id, String type, String note) {
      this(id, type, JobEvent.Raised.FATAL, note);
    }

    @Override
    public void record(CommandContext context, Job job) {
      var raised = new JobEvent.Raised(type, severity, note, context.ledger().owner());
      if (job.state() == JobState.RUN && !job.hasLogged(raised)) {
        context.ledger().post(id, raised);
      }
    }
  }

  /**
   * Its tasks have ended, though the executor may not have let go of its nodes yet.
   *
   * @param wallTime when, or {@link Timestamp#NEVER} for just now
   */
  record Finished(JobId id, int waitStatus, Timestamp wallTime) implements Report {

    public Finished(JobId id, int waitStatus) {
      this(id, waitStatus, Timestamp.NEVER);
    }

    @Override
    public void record(CommandContext context, Job job) {
      if (isExecuting(job) && job.waitStatus().isEmpty()) {
        Timestamp now = context.ledger().now();
        Timestamp ended =
            context
                .state()
                .clock()
                .toJournal(wallTime, requireNonNull(job.entered(JobState.RUN)), now);
        context.evictions().exited(job, ended);
        context.ledger().post(id, JobEvent.Finish.at(ended, now, waitStatus));
      }
    }
  }

  /** What a job's processes used. It comes before the job's end. */
  record Used(JobId id, JobEvent.Measured usage) implements Report {
    @Override
    public void record(CommandContext context, Job job) {
      if (job.holdsResources() && !usage.equals(job.usage())) {
        context.ledger().post(id, usage);
      }
    }
  }

  /** The executor has let go of some of its nodes. As in Flux, they are freed with the rest. */
  record PartlyReleased(JobId id, String ranks) implements Report {
    @Override
    public void record(CommandContext context, Job job) {
      var release = new JobEvent.Release(ranks, false);
      if (isExecuting(job) && !job.hasLogged(release)) {
        context.ledger().post(id, release);
      }
    }
  }

  /**
   * The housekeeping that follows a job has ended on some ranks.
   *
   * @param problem empty if it went well
   */
  record Housekept(JobId id, IdSet ranks, String problem) implements Report {
    @Override
    public void record(CommandContext context, Job job) {
      context.housekeeper().finished(id, ranks, FreeText.cut(problem));
    }
  }

  /** A step that Flux notes in the eventlog of a job that has its {@code debug} flag. */
  record Debugged(JobId id, String step) implements Report {
    @Override
    public void record(CommandContext context, Job job) {
      if (isExecuting(job) && job.submit().hasFlag(JobEvent.Submit.DEBUG)) {
        context.ledger().post(id, new JobEvent.Other("debug." + step, "{}"));
      }
    }
  }

  /** Another report, and what to do once whatever it led to is durable. */
  record Acknowledged(Report report, Runnable onDurable) implements Report {
    @Override
    public JobId id() {
      return report.id();
    }

    @Override
    public void record(CommandContext context, Job job) {
      report.record(context, job);
      context.ledger().afterCommit(onDurable);
    }

    @Override
    public void recordWithoutJob(CommandContext context) {
      report.recordWithoutJob(context);
      context.ledger().afterCommit(onDurable);
    }
  }

  /**
   * Nothing of the job is left. It has no status if it never started, or if that was lost.
   *
   * @param wallTime as in {@link Finished}
   */
  record Ended(JobId id, OptionalInt waitStatus, Timestamp wallTime) implements Report {

    public Ended(JobId id, OptionalInt waitStatus) {
      this(id, waitStatus, Timestamp.NEVER);
    }

    @Override
    public void record(CommandContext context, Job job) {
      if (!isExecuting(job)) {
        return;
      }
      if (waitStatus.isPresent()) {
        new Finished(id, waitStatus.getAsInt(), wallTime).record(context, job);
      } else {
        context.evictions().exited(job, context.ledger().now());
      }
      if (context.state().job(id).state() == JobState.RUN) {
        context
            .ledger()
            .raise(id, "exec", JobEvent.Raised.FATAL, "the job ended without an exit status");
      }
      context.ledger().post(id, JobEvent.Release.ALL);
    }
  }

  record Priority(JobId id, long priority) implements Report {
    @Override
    public void record(CommandContext context, Job job) {
      context.prioritizer().assign(job, priority);
    }
  }

  /**
   * The answer to a request to suspend.
   *
   * @param actAt that of the request
   * @param problem empty if every task is stopped
   */
  record Suspended(JobId id, Timestamp actAt, String problem) implements Report {
    @Override
    public void record(CommandContext context, Job job) {
      context.evictions().answered(job, actAt, problem);
    }
  }

  /** The run hook's answer to a call. It is an acceptance only if there is no refusal. */
  record HookAnswer(JobId id, long call, @Nullable String refusal) implements Report {
    @Override
    public void record(CommandContext context, Job job) {
      recordWithoutJob(context);
    }

    @Override
    public void recordWithoutJob(CommandContext context) {
      context.dispatcher().answered(id, call, refusal);
    }
  }

  /**
   * A prolog or epilog has ended.
   *
   * @param note why, if it could not be run or its status is lost
   * @param failures where it failed, if it ran on each node; else it stands for all of them
   */
  record ScriptEnded(
      JobId id, SiteScript script, int waitStatus, String note, List<ScriptFailure> failures)
      implements Report {
    public ScriptEnded(JobId id, SiteScript script, int waitStatus, String note) {
      this(id, script, waitStatus, note, List.of());
    }

    @Override
    public void record(CommandContext context, Job job) {
      context.scripts().ended(job, script, waitStatus, note, failures);
    }
  }

  private static boolean isExecuting(Job job) {
    return job.holdsResources() && !job.isReleased();
  }
}
