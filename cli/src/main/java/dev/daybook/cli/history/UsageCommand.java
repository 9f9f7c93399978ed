package dev.daybook.cli.history;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook usage}. */
@Command(
    description =
        "Show what jobs have used, from the backend. A guest gets their own jobs and their banks'.",
    footer = "  daybook usage --by bank,user --since -30d")
public final class UsageCommand implements Subcommand {
  @Mixin UsageOptions options = new UsageOptions();

  @Override
  public int run(Invocation invocation) {
    options.askBackend(invocation);
    return 0;
  }
}
