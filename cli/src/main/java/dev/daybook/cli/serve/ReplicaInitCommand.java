package dev.daybook.cli.serve;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.replication.MemberAddress;
import dev.daybook.replication.MemberDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code daybook replica init}. */
@Command(
    name = "init",
    description = "Write DIR/NAME for each member of a new group, with the addresses and its keys.",
    footer = "  daybook replica init keys a=mgmt:7070 b=login1:7070 c=login2:7070")
final class ReplicaInitCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "DIR", description = "Where to write them.")
  String parent = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "NAME=HOST:PORT",
      description = "Three or five members, and where each listens.")
  List<String> members = List.of();

  @Override
  public int run(Invocation invocation) throws IOException {
    List<Path> directories;
    try {
      directories =
          MemberDirectory.createAll(
              invocation.caller().path(parent),
              members.stream().map(MemberAddress::parse).toList());
    } catch (IllegalArgumentException e) {
      throw new UsageException(String.valueOf(e.getMessage()));
    }
    directories.forEach(directory -> invocation.terminal().line(directory.toString()));
    invocation
        .terminal()
        .message(
            "copy each to its member's host, and keep them from other users: they open every job's environment");
    return 0;
  }
}
