package dev.daybook.cli.job;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code daybook wait}. */
@Command(
    description = "Wait for jobs to end, and exit with the highest of their exit codes.",
    footer = "  daybook wait $(daybook submit --cc 1-4 sleep {cc})")
public final class WaitCommand implements Subcommand {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "Job ids, or 'last'.")
  List<String> ids = new ArrayList<>();

  @Override
  public int run(Invocation invocation) {
    return new JobFollower(invocation).await(JobIds.resolve(ids, invocation));
  }
}
