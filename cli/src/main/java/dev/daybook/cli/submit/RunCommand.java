package dev.daybook.cli.submit;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.TakesCommand;
import dev.daybook.cli.job.InputForwarder;
import dev.daybook.cli.job.JobFollower;
import dev.daybook.cli.print.ClosedOutputException;
import dev.daybook.statemachine.format.JobId;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook run}. */
@Command(
    description = "Run a job, show its output, and exit with its code. Ctrl-C cancels it.",
    footer = "  daybook run -n 4 sh -c 'echo task $FLUX_TASK_RANK'")
public final class RunCommand implements TakesCommand {
  /** What a shell reports for a program whose reader has gone. */
  private static final int BROKEN_PIPE = 141;

  @Mixin JobOptions job = new JobOptions();

  @Override
  public int run(Invocation invocation) {
    job.takesInput = job.copies == null;
    var submitter = new Submitter(job, invocation);
    if (job.dryRun) {
      submitter.print();
      return 0;
    }
    try (var interrupt = new CancelOnInterrupt(invocation, submitter::stop);
        var input = new InputForwarder(invocation)) {
      List<JobId> ids = new ArrayList<>();
      submit(submitter, ids, invocation);
      interrupt.cancels(ids);
      if (job.takesInput) {
        ids.forEach(input::forwardTo);
      }
      int code = follow(ids, new JobFollower(invocation));
      interrupt.exitWith(code);
      return code;
    }
  }

  /** Nobody would ever see the part of an array that was accepted, so it is canceled. */
  private static void submit(Submitter submitter, List<JobId> ids, Invocation invocation) {
    try {
      submitter.submit(ids::add);
    } catch (RuntimeException e) {
      new JobFollower(invocation).cancel(ids, "the rest of its array was not submitted");
      throw e;
    }
  }

  /** An array's output is shown job by job, so that it does not interleave. */
  private static int follow(List<JobId> ids, JobFollower follower) {
    try {
      return ids.stream().mapToInt(follower::attach).max().orElse(1);
    } catch (ClosedOutputException e) {
      follower.cancel(ids, "nobody reads its output");
      return BROKEN_PIPE;
    }
  }
}
