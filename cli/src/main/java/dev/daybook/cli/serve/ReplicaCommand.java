package dev.daybook.cli.serve;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import picocli.CommandLine.Command;

/** {@code daybook replica}, which only groups its subcommands. */
@Command(
    description = "Keep the journal on three or five hosts, so that one can be lost.",
    footer = {
      "  daybook replica init keys a=mgmt:7070 b=login1:7070 c=login2:7070",
      "  daybook replica run --member keys/b"
    },
    subcommands = {
      ReplicaInitCommand.class,
      ReplicaRunCommand.class,
      ReplicaLeaveCommand.class,
      ReplicaRecoverCommand.class
    })
public final class ReplicaCommand implements Subcommand {
  @Override
  public int run(Invocation invocation) {
    throw new UsageException("name a command; see daybook replica --help");
  }
}
