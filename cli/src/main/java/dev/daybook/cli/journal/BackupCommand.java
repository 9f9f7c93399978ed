package dev.daybook.cli.journal;

import dev.daybook.backend.repair.Backup;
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

/** {@code daybook journal backup}. */
@Command(
    name = "backup",
    description = {
      "Write a verified, compact copy of the state. The backend may be running.",
      "A backend that starts on the copy has its queues stopped, since pending jobs may have run by then."
    },
    footer = "  daybook journal backup /backup/daybook-$(date +%%F)")
final class BackupCommand implements Subcommand {
  @Mixin JsonOption json = new JsonOption();

  @Mixin CopyArguments directories = new CopyArguments();

  @Override
  public int run(Invocation invocation) throws IOException {
    Terminal terminal = invocation.terminal();
    Path path = directories.destination(invocation);
    Backup backup;
    try (ProgressLine progress = new ProgressLine(terminal, "record")) {
      backup = Backup.take(directories.source(invocation), path, progress);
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
