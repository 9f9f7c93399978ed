package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.job.JobIds;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.replay.compare.Diff;
import dev.daybook.replay.rebuild.History;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code daybook replay diff}. */
@Command(
    name = "diff",
    description = "List the nodes, queues, reservations and jobs that differ between two instants.",
    footer = "  daybook replay diff --from 03:00 --to 03:30")
final class DiffCommand implements Subcommand {
  @Mixin SourceArgument source = new SourceArgument();
  @Mixin JsonOption json = new JsonOption();

  @Option(names = "--from", paramLabel = "TIME", description = "The earlier instant.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "TIME", description = "The later one. Default: the end.")
  @Nullable String to;

  @Option(
      names = "--from-seq",
      paramLabel = "N",
      description = "The earlier instant, as a record's number.")
  @Nullable Long fromSeq;

  @Option(
      names = "--to-seq",
      paramLabel = "N",
      description = "The later one, as a record's number.")
  @Nullable Long toSeq;

  @Override
  public int run(Invocation invocation) throws IOException {
    if (from == null && fromSeq == null) {
      throw new UsageException("give the earlier instant with --from or --from-seq");
    }
    Terminal terminal = invocation.terminal();
    List<ObjectNode> changes =
        source.ask(
            invocation,
            history -> {
              History.Scene earlier =
                  history.at(InstantOptions.until("--from", from, fromSeq, history, terminal));
              History.Scene later =
                  history.at(InstantOptions.until("--to", to, toSeq, history, terminal));
              if (later.seq() < earlier.seq()) {
                throw new UsageException("--to is before --from");
              }
              return Diff.between(earlier, later);
            });
    if (json.isSet()) {
      changes.forEach(terminal::json);
      return 0;
    }
    Table table = new Table().word("WHAT").word("JOBID").text("NAME").text("WAS").text("BECAME");
    for (JsonNode change : changes) {
      table.row(
          change.path("kind").asText(),
          change.has("id") ? JobIds.shown(change, terminal) : "",
          change.path("name").asText(),
          change.path("from").asText("-"),
          change.path("to").asText("-"));
    }
    table.print(terminal);
    return 0;
  }
}
