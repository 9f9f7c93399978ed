package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code daybook priority}. */
@Command(
    description = "Show what jobs' priorities are made of.",
    footer = "  daybook priority last")
public final class PriorityCommand implements Subcommand {
  @Mixin JsonOption json = new JsonOption();

  @Parameters(arity = "1..*", paramLabel = "ID", description = "Job ids, 'last' or array:ID.")
  List<String> ids = new ArrayList<>();

  @Override
  public int run(Invocation invocation) {
    return JobIds.askEach(
        "daybook.priority", ids, invocation, (id, job) -> print(id, job, invocation.terminal()));
  }

  private void print(JobId id, JsonNode job, Terminal terminal) {
    if (json.isSet()) {
      terminal.json(JobIds.request(id).put("jobid", id.toString()).setAll((ObjectNode) job));
      return;
    }
    terminal.line(terminal.id(id) + ": " + summary(job));
    if (job.has("factors")) {
      Table table = new Table().word("FACTOR").number("VALUE").number("WEIGHT").number("PRODUCT");
      job.path("factors")
          .forEachEntry(
              (name, factor) ->
                  table.row(
                      name,
                      Text.decimal(factor.path("value").asDouble(), 6),
                      factor.path("weight").asText(),
                      Text.decimal(factor.path("product").asDouble(), 1)));
      table.print(terminal);
    }
  }

  private static String summary(JsonNode job) {
    if (!job.has("priority")) {
      return "no priority has been assigned";
    }
    String source =
        switch (job.path("urgency").asInt()) {
          case JobEvent.Urgency.HOLD -> "because it is held";
          case JobEvent.Urgency.EXPEDITE -> "because it is expedited";
          default ->
              switch (job.path("type").asText()) {
                case "urgency" -> "which is its urgency";
                case "command" -> "from the site's priority plugin";
                default -> job.has("factors") ? "as last calculated" : "when it left the queue";
              };
        };
    return "priority " + job.path("priority").asText() + ", " + source;
  }
}
