package dev.daybook.cli.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code daybook status}. */
@Command(
    description = "Show the backend's health, jobs, nodes, queues and journal position.",
    footer = "  daybook status --json")
public final class StatusCommand implements Subcommand {
  private static final int LABEL_WIDTH = 9;

  @Mixin JsonOption json = new JsonOption();

  @Override
  public int run(Invocation invocation) {
    JsonNode status = invocation.client().call("daybook.status", null);
    if (json.isSet()) {
      invocation.terminal().json(status);
    } else {
      print(status, invocation.terminal());
    }
    return 0;
  }

  private static void print(JsonNode status, Terminal terminal) {
    String uptime = Text.duration(status.path("uptime").asDouble());
    String health = status.path("health").asText();
    line(terminal, "backend", health + ", up " + uptime + ", pid " + status.path("pid").asText());
    status.path("problems").forEach(problem -> line(terminal, "problem", problem.asText()));
    for (JsonNode member : status.path("replicas")) {
      long seq = member.path("seq").asLong();
      String state =
          member.path("reachable").asBoolean()
              ? "record " + seq
              : seq == 0 ? "unreachable" : "unreachable, last at record " + seq;
      line(terminal, "replica", member.path("name").asText() + ": " + state);
    }
    // A backend with no majority cannot vouch for its state.
    if (status.has("nodes")) {
      printState(status, terminal);
    }
  }

  private static void printState(JsonNode status, Terminal terminal) {
    double offset = status.path("clock_offset").asDouble();
    if (Math.abs(offset) >= 1) {
      line(terminal, "clock", String.format(Locale.ROOT, "stepped by %+.1fs", offset));
    }
    line(terminal, "jobs", status.has("jobs") ? counts(status.path("jobs")) : "private");
    line(terminal, "nodes", counts(status.path("nodes")));
    line(terminal, "cores", free(status.path("cores")));
    if (status.path("gpus").path("total").asLong() > 0) {
      line(terminal, "gpus", free(status.path("gpus")));
    }
    for (JsonNode queue : status.path("queues")) {
      String name = queue.hasNonNull("name") ? queue.path("name").asText() + ": " : "";
      line(terminal, "queue", name + QueueCommand.describe(queue));
    }
    JsonNode journal = status.path("journal");
    String position = "record " + journal.path("seq").asText();
    line(terminal, "journal", position + ", epoch " + journal.path("epoch").asText());
    JsonNode snapshot = journal.path("snapshot");
    String age = Text.duration(snapshot.path("age").asDouble());
    line(
        terminal,
        "snapshot",
        snapshot.isObject()
            ? "record " + snapshot.path("seq").asText() + ", " + age + " old"
            : "none");
    line(
        terminal,
        "disk",
        size(journal.path("bytes")) + " used, " + size(journal.path("free_bytes")) + " free");
  }

  private static String size(JsonNode bytes) {
    double mebibytes = bytes.asDouble() / (1 << 20);
    return mebibytes < 1024
        ? String.format(Locale.ROOT, "%.1fM", mebibytes)
        : String.format(Locale.ROOT, "%.1fG", mebibytes / 1024);
  }

  private static String counts(JsonNode byState) {
    StringJoiner counts = new StringJoiner(", ");
    for (Map.Entry<String, JsonNode> count : byState.properties()) {
      counts.add(count.getValue().asText() + " " + count.getKey());
    }
    return counts.toString();
  }

  private static String free(JsonNode pool) {
    return pool.path("free").asLong() + " free of " + pool.path("total").asLong();
  }

  private static void line(Terminal terminal, String label, String text) {
    terminal.line(label + " ".repeat(LABEL_WIDTH - label.length()) + text);
  }
}
