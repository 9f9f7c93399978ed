package dev.daybook.cli.serve;

import dev.daybook.cli.command.Invocation;
import dev.daybook.replication.MemberDirectory;
import java.io.IOException;
import picocli.CommandLine.Option;

/** The {@code --member} of the replica commands. */
final class MemberOption {
  @Option(
      names = "--member",
      required = true,
      paramLabel = "DIR/NAME",
      description = "This member's directory, from daybook replica init.")
  String path = "";

  MemberDirectory read(Invocation invocation) throws IOException {
    return MemberDirectory.read(invocation.caller().path(path));
  }
}
