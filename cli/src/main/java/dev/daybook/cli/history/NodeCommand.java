package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.job.JobIds;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.replay.compare.NodeHistory;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.format.WaitStatus;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code daybook replay node}. */
@Command(
    name = "node",
    description = "List everything that ran on a node and happened to it.",
    footer = "  daybook replay node node12 --since 02:00 --until 04:00")
final class NodeCommand implements Subcommand {
  @Mixin SourceArgument source = new SourceArgument();
  @Mixin JsonOption json = new JsonOption();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "HOST",
      hideParamSyntax = true,
      description = "The node's name.")
  @Nullable String host;

  @Mixin PeriodOptions period = new PeriodOptions();

  @Override
  public int run(Invocation invocation) throws IOException {
    String node = source.operand(host, "a host");

    List<ObjectNode> entries =
        source.ask(
            invocation,
            history ->
                NodeHistory.of(
                    history,
                    node,
                    period.from(history),
                    Until.time(period.to(history, invocation.terminal()))));
    Terminal terminal = invocation.terminal();
    if (json.isSet()) {
      entries.forEach(terminal::json);
      return 0;
    }
    Table table = new Table().word("TIME").word("EVENT").word("JOBID").text("NAME").prose("DETAIL");
    for (JsonNode entry : entries) {
      table.row(
          Text.time(entry.path("timestamp").asDouble()),
          entry.path("name").asText(),
          entry.has("id") ? JobIds.shown(entry, terminal) : "",
          entry.path("job_name").asText(),
          detail(entry));
    }
    table.print(terminal);
    return 0;
  }

  private static String detail(JsonNode entry) {
    JsonNode context = entry.path("context");
    return switch (entry.path("name").asText()) {
      case "alloc" -> context.at("/annotations/sched/resource_summary").asText();
      case "exception" -> context.path("type").asText() + ": " + context.path("note").asText();
      case "finish" -> "exit " + WaitStatus.exitCode(context.path("status").asInt());
      case "preempt" -> context.path("mode").asText();
      case "restart" -> "down since " + Text.time(context.path("down_since").asDouble());
      default -> context.path("reason").asText();
    };
  }
}
