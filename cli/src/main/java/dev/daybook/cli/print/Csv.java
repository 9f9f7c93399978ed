package dev.daybook.cli.print;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Prints JSON objects as RFC 4180 rows, under fixed columns. */
public final class Csv {
  /** A spreadsheet would run text that begins so as a formula. */
  private static final Pattern FORMULA = Pattern.compile("\\s*[=+@-].*", Pattern.DOTALL);

  private final Terminal terminal;
  private final List<String> columns;
  private final String ending;

  public Csv(Terminal terminal, List<String> columns) {
    this.terminal = terminal;
    this.columns = columns;
    int warnings = terminal.sourceWarnings().size();
    this.ending = warnings == 0 ? "" : "," + warnings;
    terminal.line(
        String.join(",", columns) + (warnings == 0 ? "" : "," + Terminal.SOURCE_WARNINGS));
  }

  public void add(JsonNode row) {
    terminal.line(
        columns.stream().map(row::path).map(Csv::cell).collect(Collectors.joining(",")) + ending);
  }

  private static String cell(JsonNode value) {
    if (value.isMissingNode() || value.isNull()) {
      return "";
    }
    if (value.isNumber() || value.isBoolean()) {
      return Json.text(value);
    }
    String text =
        value.isArray()
            ? value.valueStream().map(JsonNode::asText).collect(Collectors.joining(" "))
            : value.asText();
    return "\"" + (FORMULA.matcher(text).matches() ? "'" : "") + text.replace("\"", "\"\"") + "\"";
  }
}
