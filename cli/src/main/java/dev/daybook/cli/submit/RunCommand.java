package dev.daybook.cli.submit;

import static dev.daybook.cli.submit.AttributeOptions.child;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.TakesCommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.job.InputForwarder;
import dev.daybook.cli.job.JobFollower;
import dev.daybook.cli.job.Keyboard;
import dev.daybook.cli.print.ClosedOutputException;
import dev.daybook.statemachine.format.JobId;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code daybook run}. */
@Command(
    description = "Run a job, show its output, and exit with its code. Ctrl-C cancels it.",
    footer = "  daybook run -n 4 sh -c 'echo task $FLUX_TASK_RANK'")
public final class RunCommand implements TakesCommand {
  /** What a shell reports for a program whose reader has gone. */
  private static final int BROKEN_PIPE = 141;

  @Mixin JobOptions job = new JobOptions();

  @Option(
      names = "--pty",
      description = "Give the first task this terminal, as for an interactive shell.")
  boolean pty;

  @Override
  public int run(Invocation invocation) {
    job.takesInput = !job.array.isArray() && job.attributes.input == null;
    if (pty && !job.takesInput) {
      throw new UsageException("--pty does not go with an array or with --input");
    }
    if (pty) {
      job.finish =
          jobspec -> {
            ObjectNode options = child(jobspec, "attributes", "system", "shell", "options");
            child(options, "pty").put("interactive", 1);
            options.set("pty-size", Keyboard.size());
          };
    }
    BatchCommand.pointOut(job.command, invocation);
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
      if (job.takesInput && !pty) {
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
  private int follow(List<JobId> ids, JobFollower follower) {
    try {
      return ids.stream()
          .mapToInt(pty ? follower::attachTerminal : follower::attach)
          .max()
          .orElse(1);
    } catch (ClosedOutputException e) {
      follower.cancel(ids, "nobody reads its output");
      return BROKEN_PIPE;
    }
  }
}
