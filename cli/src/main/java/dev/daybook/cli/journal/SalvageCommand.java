package dev.daybook.cli.journal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.repair.Salvage;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.WallClock;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.cli.print.Terminal;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook journal salvage}. */
@Command(
    name = "salvage",
    description = "Write a usable copy of a damaged state directory, and list what is lost.",
    footer = "  daybook journal salvage ~/.local/state/daybook.salvaged")
final class SalvageCommand implements Subcommand {
  @Mixin JsonOption json = new JsonOption();

  @Mixin CopyArguments directories = new CopyArguments();

  @Override
  public int run(Invocation invocation) throws IOException {
    Terminal terminal = invocation.terminal();
    Path path = directories.destination(invocation);
    Timestamp now = WallClock.now();
    Salvage.Report report;
    try (ProgressLine progress = new ProgressLine(terminal, "record")) {
      report = Salvage.of(directories.source(invocation), path, now, progress);
    }
    if (json.isSet()) {
      terminal.json(toJson(report, path));
    } else {
      print(report, path, terminal);
    }
    return 0;
  }

  private static void print(Salvage.Report report, Path path, Terminal terminal) {
    report.original().problems().forEach(each -> terminal.line("damage: " + each.description()));
    if (report.snapshotSeq() > 0) {
      terminal.line(
          "a snapshot stands for the records up to %s; the copy's history begins at record %s"
              .formatted(report.snapshotSeq(), report.firstSeq()));
    }
    if (report.droppedEvents() > 0) {
      terminal.line("later events that can no longer apply, dropped: " + report.droppedEvents());
    }
    report
        .jobs()
        .forEach((id, fate) -> terminal.line("job " + terminal.id(id) + ": " + fate.description()));
    if (report.original().losses().stream()
        .anyMatch(loss -> loss.lastSeq() > report.snapshotSeq())) {
      terminal.line("jobs, drains and queue changes that only the lost records knew of are gone");
    }
    terminal.line("salvaged up to record %s in %s".formatted(report.lastSeq(), path));
  }

  private static ObjectNode toJson(Salvage.Report report, Path path) {
    ObjectNode result =
        Json.object()
            .put("path", path.toString())
            .put("first_seq", report.firstSeq())
            .put("last_seq", report.lastSeq())
            .put("snapshot_seq", report.snapshotSeq())
            .put("dropped_events", report.droppedEvents());
    result.set("problems", FindingsJson.problems(report.original().problems()));
    result.set("lost", FindingsJson.losses(report.original().losses()));
    ArrayNode jobs = result.putArray("jobs");
    report
        .jobs()
        .forEach(
            (id, fate) ->
                jobs.addObject()
                    .<ObjectNode>set("id", id.toJson())
                    .put("jobid", id.toString())
                    .put("fate", fate.name().toLowerCase(Locale.ROOT)));
    return result;
  }
}
