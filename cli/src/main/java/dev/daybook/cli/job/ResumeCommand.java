package dev.daybook.cli.job;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.Terminal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code daybook resume}. */
@Command(
    description = "Let suspended jobs go on, as soon as their cores are free.",
    footer = "  daybook resume last")
public final class ResumeCommand implements Subcommand {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "Job ids, 'last' or array:ID.")
  List<String> ids = new ArrayList<>();

  @Override
  public int run(Invocation invocation) {
    Terminal terminal = invocation.terminal();
    return JobIds.askEach(
        "daybook.resume",
        ids,
        invocation,
        (id, answer) -> {
          if (answer.path("waiting").asBoolean()) {
            terminal.message(terminal.id(id) + ": it will go on once its cores are free");
          }
        });
  }
}
