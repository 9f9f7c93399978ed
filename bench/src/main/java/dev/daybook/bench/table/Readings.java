package dev.daybook.bench.table;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Repeated readings of one quantity. */
final class Readings {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  int size() {
    return values.size();
  }

  double median() {
    return percentile(50);
  }

  /** The least value that so many in a hundred do not exceed. */
  double percentile(int percent) {
    Collections.sort(values);
    return values.get(Math.max(0, (values.size() * percent + 99) / 100 - 1));
  }
}
