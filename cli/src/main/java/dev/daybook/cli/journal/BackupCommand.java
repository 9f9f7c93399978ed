package dev.daybook.cli.journal;

import dev.daybook.backend.upkeep.Backup;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.cli.print.Terminal;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code daybook journal backup}. */
@Command(
    name = "backup",
    description = "Write a verified, compact copy of the state. The backend may be running.",
    footer = "  daybook journal backup /backup/daybook-$(date +%%F)")
final class BackupCommand implements Subcommand {
  @Mixin JsonOption json = new JsonOption();

  @Parameters(paramLabel = "DEST", description = "A new or empty directory.")
  String destination = "";

  @Override
  public int run(Invocation invocation) throws IOException {
    Terminal terminal = invocation.terminal();
    Path path = invocation.caller().path(destination);
    Backup backup;
    try (ProgressLine progress = new ProgressLine(terminal, "record")) {
      backup = Backup.take(invocation.stateDirectory(), path, progress);
    }
    if (json.isSet()) {
      terminal.json(
          Json.object()
              .put("path", path.toString())
              .put("last_seq", backup.lastSeq())
              .put("digest", backup.digest())
              .set("problems", FindingsJson.problems(backup.warnings())));
    } else {
      backup.warnings().forEach(warning -> terminal.message(warning.description()));
      terminal.line("backed up to record %s in %s".formatted(backup.lastSeq(), path));
      terminal.line("digest: " + backup.digest());
    }
    return 0;
  }
}
