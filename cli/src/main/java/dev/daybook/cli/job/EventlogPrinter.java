package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.print.Terminal;
import dev.daybook.cli.print.Text;
import dev.daybook.statemachine.format.Json;
import java.util.Map;
import java.util.Set;

/** Prints RFC 18 events, one a line: as they are, or with a local time and KEY=VALUE context. */
public final class EventlogPrinter {
  private static final Set<String> TIMES =
      Set.of("expiration", "retry_at", "at", "t_first", "t_end");

  private final Terminal terminal;
  private final boolean json;

  public EventlogPrinter(Terminal terminal, boolean json) {
    this.terminal = terminal;
    this.json = json;
  }

  public void print(JsonNode event) {
    if (json) {
      terminal.json(event);
      return;
    }
    StringBuilder line = new StringBuilder(Text.time(event.path("timestamp").asDouble()));
    line.append(' ').append(event.path("name").asText());
    for (Map.Entry<String, JsonNode> entry : event.path("context").properties()) {
      line.append(' ')
          .append(entry.getKey())
          .append('=')
          .append(shown(entry.getKey(), entry.getValue()));
    }
    terminal.line(line.toString());
  }

  private static String shown(String key, JsonNode value) {
    return TIMES.contains(key) && value.isNumber() && value.asDouble() > 0
        ? Text.time(value.asDouble())
        : Json.text(value);
  }
}
