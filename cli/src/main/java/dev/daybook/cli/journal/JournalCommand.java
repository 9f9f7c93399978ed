package dev.daybook.cli.journal;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import picocli.CommandLine.Command;

/** {@code daybook journal}, which only groups its subcommands. */
@Command(
    description = "Check, copy and rescue the state directory.",
    footer = {"  daybook journal verify", "  daybook journal backup /backup/daybook"},
    subcommands = {
      VerifyCommand.class,
      SnapshotCommand.class,
      BackupCommand.class,
      SalvageCommand.class
    })
public final class JournalCommand implements Subcommand {
  @Override
  public int run(Invocation invocation) {
    throw new UsageException("name a command; see daybook journal --help");
  }
}
