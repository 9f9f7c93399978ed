package dev.daybook.bench.table;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every reading so far, and the table that they make. */
final class Results {
  private final Map<Measure, Map<Column, Readings>> cells = new EnumMap<>(Measure.class);

  /** Records a reading and prints it at once, because a whole table takes many minutes. */
  void add(Measure measure, Column column, double value) {
    System.err.println(column.heading + ": " + measure.label + ": " + figure(value) + measure.unit);
    cells
        .computeIfAbsent(measure, first -> new EnumMap<>(Column.class))
        .computeIfAbsent(column, first -> new Readings())
        .add(value);
  }

  String markdown() {
    StringBuilder table =
        new StringBuilder(
            "| Work | Daybook | At a tenth | Flux | Ratio | Target | Attached |\n|---|---|---|---|---|---|---|\n");
    cells.forEach(
        (measure, row) -> {
          Readings ours = row.get(Column.DAYBOOK);
          Readings theirs = row.get(Column.FLUX);
          List<String> line =
              List.of(
                  measure.label,
                  cell(measure, ours),
                  cell(measure, row.get(Column.TENTH)),
                  cell(measure, theirs),
                  ours == null || theirs == null
                      ? ""
                      : figure(measure.ratio(ours.median(), theirs.median())) + "×",
                  measure.target,
                  cell(measure, row.get(Column.ATTACHED)));
          table.append("| ").append(String.join(" | ", line)).append(" |\n");
        });
    return table.toString();
  }

  private static String cell(Measure measure, @Nullable Readings samples) {
    if (samples == null) {
      return "";
    }
    String spread =
        " (" + figure(samples.percentile(0)) + "–" + figure(samples.percentile(100)) + ")";
    return figure(samples.median()) + measure.unit + (samples.size() > 1 ? spread : "");
  }

  /** Three significant digits, which is more than the spread warrants. */
  static String figure(double value) {
    return NumberFormat.getInstance(Locale.US)
        .format(new BigDecimal(value).round(new MathContext(3)));
  }
}
