package dev.daybook.scheduler.command;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.List;

/** Sends a signal to each of some jobs that is still running, and counts them. */
public record SignalMany(Caller caller, List<JobId> ids, int signal) implements Command<Integer> {
  @Override
  public Integer execute(CommandContext context) {
    List<Job> jobs =
        ids.stream()
            .map(context.state().jobs()::find)
            .filter(job -> job != null && job.state() == JobState.RUN)
            .toList();
    jobs.forEach(caller::requireAccess);
    jobs.forEach(job -> context.launcher().signal(job, signal));
    return jobs.size();
  }
}
