package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.print.Table;
import dev.daybook.cli.print.Text;
import dev.daybook.replay.usage.UsageKey;
import dev.daybook.replay.usage.UsageReport;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Usage as people read it. */
final class UsageTables {
  private UsageTables() {}

  static Table ofJobs(List<String> keys, Stream<? extends JsonNode> rows) {
    Table table =
        withKeys(keys)
            .number("JOBS")
            .number("FAILED")
            .number("TIMEOUT")
            .optional()
            .number("CANCELED")
            .optional()
            .number("CORE-HOURS")
            .number("GPU-HOURS")
            .number("NODE-HOURS")
            .optional()
            .number("MEAN WAIT")
            .number("CPU-EFF")
            .number("MEM-EFF")
            .optional();
    rows.forEachOrdered(
        row ->
            add(
                table,
                keys,
                row,
                Stream.of(
                    row.path("jobs").asText(),
                    row.path("failed").asText(),
                    unlessZero(row.path("timeout"), 0),
                    unlessZero(row.path("canceled"), 0),
                    Text.decimal(row.path("core_hours").asDouble(), 2),
                    unlessZero(row.path("gpu_hours"), 2),
                    unlessZero(row.path("node_hours"), 2),
                    row.hasNonNull("mean_wait")
                        ? Text.duration(row.path("mean_wait").asDouble())
                        : "",
                    percent(row.path("cpu_efficiency"), 1),
                    percent(row.path("memory_efficiency"), 1))));
    return table;
  }

  static Table ofMachine(List<String> keys, Stream<? extends JsonNode> rows) {
    Table table = withKeys(keys);
    List<String> figures = UsageReport.MACHINE_FIGURES;
    figures.forEach(
        figure ->
            table.number(figure.equals("total") ? "CORE-HOURS" : figure.toUpperCase(Locale.ROOT)));
    rows.forEachOrdered(
        row -> add(table, keys, row, figures.stream().map(figure -> machineCell(row, figure))));
    return table;
  }

  /** The machine's time in one line. */
  static String summary(JsonNode row) {
    if (!row.hasNonNull("total")) {
      return machineCell(row, "allocated")
          + " core-hours in all; the source does not say how large the machine was, or when it was down";
    }
    return "Of "
        + machineCell(row, "total")
        + " core-hours: "
        + UsageReport.MACHINE_FIGURES.stream()
            .filter(figure -> !figure.equals("total") && row.path(figure).asDouble() > 0)
            .map(
                figure ->
                    machineCell(row, figure)
                        + " "
                        + (figure.equals("unknown") ? "idle or down" : figure))
            .collect(Collectors.joining(", "));
  }

  /** A part as a share of the whole, if the whole is known. */
  private static String machineCell(JsonNode row, String figure) {
    JsonNode hours = row.path(figure);
    if (figure.equals("unknown") && hours.asDouble() == 0) {
      return "";
    }
    if (hours.isNull()) {
      return "unknown";
    }
    double total = row.path("total").asDouble();
    return figure.equals("total") || total == 0
        ? Text.decimal(hours.asDouble(), 2)
        : percent(hours, total);
  }

  private static Table withKeys(List<String> keys) {
    Table table = new Table();
    for (String key : keys) {
      if (UsageKey.parse(key).isOfTime()) {
        table.word(key.toUpperCase(Locale.ROOT));
      } else {
        table.text(key.toUpperCase(Locale.ROOT));
      }
    }
    return table;
  }

  private static void add(Table table, List<String> keys, JsonNode row, Stream<String> figures) {
    Stream<String> names =
        keys.stream().map(key -> row.path(key).asText()).map(name -> name.isEmpty() ? "-" : name);
    table.row(Stream.concat(names, figures).toArray(String[]::new));
  }

  private static String unlessZero(JsonNode number, int places) {
    return number.asDouble() == 0 ? "" : Text.decimal(number.asDouble(), places);
  }

  private static String percent(JsonNode part, double whole) {
    return part.isNumber() ? Text.decimal(100 * part.asDouble() / whole, 1) + "%" : "";
  }
}
