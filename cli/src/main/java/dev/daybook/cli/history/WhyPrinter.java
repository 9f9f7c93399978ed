package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.job.JobIds;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import java.util.List;

/** Prints an explanation: as it is, or as a table of intervals and a line on the root cause. */
final class WhyPrinter {
  /** A shorter wait is shown as 0.0s, and needs no explaining. */
  private static final double NOTICEABLE_SECONDS = 0.1;

  private WhyPrinter() {}

  static void print(JsonNode why, Terminal terminal, boolean json) {
    if (json) {
      terminal.json(why);
      return;
    }

    terminal.line(
        JobIds.shown(why, terminal)
            + " ("
            + why.path("name").asText()
            + ") is "
            + why.path("result").asText(why.path("state").asText())
            + ", and "
            + (isPending(why) ? "has waited " : "waited ")
            + (why.path("unknown").toString().contains("\"wait\"")
                ? "for a time that the log does not give"
                : Text.duration(why.path("waited").asDouble())));
    if (why.path("waited").asDouble() >= NOTICEABLE_SECONDS) {
      Table table = new Table().word("FROM").number("FOR").word("CAUSE").prose("DETAIL");
      for (JsonNode interval : why.path("intervals")) {
        double from = interval.path("from").asDouble();
        table.row(
            Text.time(from),
            Text.duration(interval.path("to").asDouble() - from),
            interval.path("cause").asText(),
            interval.path("detail").asText());
      }
      table.print(terminal);
    }
    if (why.has("advice")) {
      terminal.line(
          why.has("t_estimate")
              ? "should start: "
                  + Text.time(why.path("t_estimate").asDouble())
                  + ", if every job runs to its limit"
              : "should start: no time can be foreseen");
      why.path("advice").forEach(advice -> terminal.line("sooner: " + advice.asText()));
    }
    if (why.has("root_cause")) {
      printRootCause(why.path("root_cause"), terminal);
    }
  }

  static boolean isPending(JsonNode why) {
    return !why.has("result") && !List.of("RUN", "CLEANUP").contains(why.path("state").asText());
  }

  private static void printRootCause(JsonNode cause, Terminal terminal) {
    int steps = cause.path("chain").size() - 1;
    String where =
        steps == 0
            ? ""
            : id(cause.path("id"), terminal)
                + " ("
                + cause.path("name").asText()
                + "), "
                + steps
                + " dependenc"
                + (steps == 1 ? "y" : "ies")
                + " back: ";
    terminal.line("root cause: " + where + cause.path("detail").asText());
    if (cause.has("node_event")) {
      JsonNode event = cause.path("node_event");
      JsonNode context = event.path("context");
      terminal.line(
          "node event: "
              + Text.time(event.path("timestamp").asDouble())
              + " "
              + event.path("name").asText()
              + " "
              + context.path("nodelist").asText()
              + (context.has("reason") ? " (" + context.path("reason").asText() + ")" : ""));
    }
  }

  private static String id(JsonNode id, Terminal terminal) {
    return terminal.id(JobIds.read(id));
  }
}
