package dev.daybook.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.replay.user.UserNames;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook shares}. */
@Command(
    description = "Show the tree of banks and users, with their shares and usage.",
    footer = "  daybook shares")
public final class SharesCommand implements Subcommand {
  @Mixin JsonOption json = new JsonOption();

  @Override
  public int run(Invocation invocation) {
    Terminal terminal = invocation.terminal();
    JsonNode tree = invocation.client().call("daybook.shares", null);
    if (json.isSet()) {
      tree.path("standings").forEach(terminal::json);
    } else {
      table(tree.path("standings")).print(terminal);
    }
    if (!tree.path("type").asText().equals("multifactor")) {
      terminal.message("shares affect no job, since priority.type is not multifactor");
    }
    return 0;
  }

  private static Table table(JsonNode standings) {
    UserNames.learn(standings.findValues("userid").stream().map(JsonNode::asLong));
    Table table =
        new Table()
            .text("BANK")
            .text("USER")
            .number("SHARES")
            .number("SHARE")
            .number("CORE-HOURS")
            .number("USAGE")
            .number("EFFECTIVE")
            .number("FACTOR");
    for (JsonNode row : standings) {
      table.row(
          "  ".repeat(row.path("depth").asInt()) + row.path("bank").asText(),
          row.has("userid") ? UserNames.of(row.path("userid").asLong()) : "",
          row.path("shares").asText(),
          Text.decimal(row.path("share").asDouble(), 6),
          Text.decimal(row.path("core_seconds").asDouble() / 3600, 1),
          Text.decimal(row.path("usage").asDouble(), 6),
          Text.decimal(row.path("effective_usage").asDouble(), 6),
          Text.decimal(row.path("factor").asDouble(), 6));
    }
    return table;
  }
}
