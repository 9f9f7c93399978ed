package dev.daybook.backend.rpc.jobquery;

import dev.daybook.statemachine.format.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Part of a sequence, as Python writes it: {@code [2]}, {@code [:5]} or {@code [::-1]}. */
record PythonSlice(@Nullable Integer start, @Nullable Integer stop, int step) {
  private static final Pattern TEXT =
      Pattern.compile("\\[(?!])(-?\\d{1,9})?(:(-?\\d{1,9})?(?::(-?\\d{1,9})?)?)?]");

  static PythonSlice parse(String text) {
    Matcher parts = TEXT.matcher(text.replace(" ", ""));
    if (!parts.matches()) {
      throw new FormatException("expected a slice such as [0], [:5] or [::-1]");
    }
    if (parts.group(2) == null) {
      int index = Integer.parseInt(parts.group(1));
      return new PythonSlice(index, index == -1 ? null : Integer.valueOf(index + 1), 1);
    }
    int step = parts.group(4) == null ? 1 : Integer.parseInt(parts.group(4));
    if (step == 0) {
      throw new FormatException("the step cannot be 0");
    }
    return new PythonSlice(bound(parts.group(1)), bound(parts.group(3)), step);
  }

  private static @Nullable Integer bound(@Nullable String digits) {
    return digits == null ? null : Integer.valueOf(digits);
  }

  /** A slice that counts only from the front reads no further than its end. */
  <T> List<T> of(Stream<T> sequence) {
    long needed =
        step > 0 && stop != null && stop >= 0 && (start == null || start >= 0)
            ? stop
            : Long.MAX_VALUE;
    List<T> all = sequence.limit(needed).toList();
    int first = place(start, step > 0 ? 0 : all.size() - 1, all.size());
    int end = place(stop, step > 0 ? all.size() : -1, all.size());
    List<T> chosen = new ArrayList<>();
    for (int index = first; step > 0 ? index < end : index > end; index += step) {
      chosen.add(all.get(index));
    }
    return chosen;
  }

  private int place(@Nullable Integer bound, int fallback, int size) {
    if (bound == null) {
      return fallback;
    }
    int least = step > 0 ? 0 : -1;
    return Math.max(least, Math.min(least + size, bound < 0 ? bound + size : bound));
  }
}
