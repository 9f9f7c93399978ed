package dev.daybook.cli.serve;

import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.statemachine.format.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code daybook reload}. */
@Command(
    description =
        "Have the backend read its configuration again. If it is refused, nothing changes.",
    footer = "  daybook reload")
public final class ReloadCommand implements Subcommand {
  @Option(
      names = "--force",
      description = "Take it even if jobs fail, because it takes their nodes away.")
  boolean force;

  @Override
  public int run(Invocation invocation) {
    invocation.client().call("daybook.reload", Json.object().put("force", force));
    return 0;
  }
}
