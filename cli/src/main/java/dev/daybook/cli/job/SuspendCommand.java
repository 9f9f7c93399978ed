package dev.daybook.cli.job;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code daybook suspend}. */
@Command(
    description = "Stop running jobs and lend out their cores, until daybook resume.",
    footer = "  daybook suspend last")
public final class SuspendCommand implements Subcommand {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "Job ids, 'last' or array:ID.")
  List<String> ids = new ArrayList<>();

  @Override
  public int run(Invocation invocation) {
    return JobIds.askEach("daybook.suspend", ids, invocation, (id, answer) -> {});
  }
}
