package dev.daybook.cli.job;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.statemachine.format.JobId;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code daybook wait}. */
@Command(
    description = "Wait for jobs to end, and exit with the highest of their exit codes.",
    footer = {"  daybook wait last", "  daybook wait array:last"})
public final class WaitCommand implements Subcommand {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "Job ids, 'last' or array:ID.")
  List<String> ids = new ArrayList<>();

  @Override
  public int run(Invocation invocation) {
    List<JobId> jobs = JobIds.resolve(ids, invocation);
    try (ProgressLine bar = new ProgressLine(invocation.terminal(), "job")) {
      return new JobFollower(invocation)
          .await(
              jobs,
              ended -> {
                if (jobs.size() > 1) {
                  bar.show(ended, jobs.size());
                }
              });
    }
  }
}
