package dev.daybook.cli.serve;

import dev.daybook.backend.replica.Replica;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.replication.MemberDirectory;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook replica run}. */
@Command(
    name = "run",
    description = "Keep a copy of the journal in the state directory. SIGTERM or Ctrl-C stops it.",
    footer = "  daybook replica run --member /etc/daybook/member")
final class ReplicaRunCommand implements Subcommand {
  @Mixin MemberOption member = new MemberOption();

  @Override
  public int run(Invocation invocation) throws IOException {
    MemberDirectory directory = member.read(invocation);
    Replica replica = new Replica(directory, invocation.stateDirectory());
    Foreground.run(invocation, "member " + directory.self(), replica, replica::awaitEnd);
    return 0;
  }
}
