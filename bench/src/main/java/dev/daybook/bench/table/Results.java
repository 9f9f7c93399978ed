package dev.daybook.bench.table;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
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
    StringBuilder table = new StringBuilder();
    List<String> headings = new ArrayList<>(List.of("Work"));
    Stream.of(Column.values()).forEach(column -> headings.add(column.heading));
    headings.addAll(List.of("Attached, over Flux", "Standalone, over Flux", "Target"));
    table.append(line(headings)).append("|---".repeat(headings.size())).append("|\n");
    cells.forEach(
        (measure, row) -> {
          List<String> texts = new ArrayList<>(List.of(measure.label));
          Stream.of(Column.values()).forEach(column -> texts.add(cell(measure, row.get(column))));
          texts.add(ratio(measure, row, Column.ATTACHED));
          texts.add(ratio(measure, row, Column.STANDALONE));
          texts.add(measure.target);
          table.append(line(texts));
        });
    return table.toString();
  }

  private static String line(List<String> texts) {
    return "| " + String.join(" | ", texts) + " |\n";
  }

  /** Against the better of Flux's two schedulers. */
  private static String ratio(Measure measure, Map<Column, Readings> row, Column column) {
    Readings ours = row.get(column);
    return ours == null
        ? ""
        : Stream.of(row.get(Column.SIMPLE), row.get(Column.FLUXION))
            .filter(Objects::nonNull)
            .map(theirs -> measure.ratio(ours.median(), theirs.median()))
            .min(Comparator.naturalOrder())
            .map(times -> figure(times) + "×")
            .orElse("");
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
