package dev.daybook.cli.journal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook journal snapshot}. */
@Command(
    name = "snapshot",
    description = "Have the backend take a snapshot now, so that its next start is quick.",
    footer = "  daybook journal snapshot")
final class SnapshotCommand implements Subcommand {
  @Mixin JsonOption json = new JsonOption();

  @Override
  public int run(Invocation invocation) {
    JsonNode taken = invocation.client().call("daybook.journal-snapshot", null);
    if (json.isSet()) {
      invocation.terminal().json(taken);
    } else {
      invocation
          .terminal()
          .line(
              "snapshot at record %s: %s (%s bytes)"
                  .formatted(
                      taken.path("seq").asText(),
                      taken.path("file").asText(),
                      taken.path("bytes").asText()));
    }
    return 0;
  }
}
