package dev.daybook.cli.serve;

import dev.daybook.backend.replica.Departure;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook replica leave}. */
@Command(
    name = "leave",
    description = {
      "End the group, and keep its whole history in this state directory, to be served alone.",
      "Stop this member first. A majority, counting it, must be running."
    },
    footer = "  daybook replica leave --member /etc/daybook/member")
final class ReplicaLeaveCommand implements Subcommand {
  @Mixin MemberOption member = new MemberOption();

  @Override
  public int run(Invocation invocation) throws IOException {
    Departure left = Departure.leave(member.read(invocation), invocation.stateDirectory());
    invocation
        .terminal()
        .line("the group has ended; its whole history is here, up to record " + left.lastSeq());
    invocation
        .terminal()
        .line("stop the other members, and start daybook serve here without --member");
    return 0;
  }
}
