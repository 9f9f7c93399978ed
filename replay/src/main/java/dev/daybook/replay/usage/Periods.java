package dev.daybook.replay.usage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Parts time into the days or months that a query groups by, and leaves out what is outside its
 * period.
 */
final class Periods {
  /**
   * @param label the date or the month, or empty if the query groups by neither
   */
  private record Period(String label, Timestamp to) {}

  interface PartConsumer {
    void accept(String label, double seconds);
  }

  private final UsageQuery query;
  private final NavigableMap<Timestamp, Period> byStart = new TreeMap<>();

  Periods(UsageQuery query) {
    this.query = query;
  }

  /** Null if the instant is outside the query's period. */
  @Nullable String labelAt(Timestamp time) {
    return time.isBefore(query.since()) || !time.isBefore(query.until())
        ? null
        : around(time).label;
  }

  void split(Charge.Stretch stretch, PartConsumer parts) {
    Timestamp end = Timestamp.min(stretch.to(), query.until());
    for (Timestamp from = Timestamp.max(stretch.from(), query.since()); from.isBefore(end); ) {
      Period period = around(from);
      Timestamp to = Timestamp.min(end, period.to);
      parts.accept(period.label, new Charge.Stretch(from, to).seconds());
      from = to;
    }
  }

  /** Puts a label under the keys of time that the query has. */
  void describe(String label, UsageKey key, ObjectNode row) {
    row.put(key.label(), key == UsageKey.DAY ? label : label.substring(0, "yyyy-mm".length()));
  }

  private Period around(Timestamp time) {
    Map.Entry<Timestamp, Period> known = byStart.floorEntry(time);
    if (known != null && known.getValue().to.isAfter(time)) {
      return known.getValue();
    }
    LocalDate day = LocalDate.ofInstant(time.toInstant(), query.zone().getOffset(time.toInstant()));
    LocalDate month = day.withDayOfMonth(1);
    if (query.keys().contains(UsageKey.DAY)) {
      return remember(time, day, day.plusDays(1), day.toString());
    }
    return query.keys().contains(UsageKey.MONTH)
        ? remember(time, month, month.plusMonths(1), YearMonth.from(month).toString())
        : byStart.computeIfAbsent(Timestamp.EPOCH, unused -> new Period("", Timestamp.NEVER));
  }

  /** Where the clocks go back over midnight, the period is stretched to hold the instant. */
  private Period remember(Timestamp within, LocalDate first, LocalDate next, String label) {
    Period period =
        new Period(label, Timestamp.max(startOf(next), within.plus(Duration.ofSeconds(1))));
    byStart.put(Timestamp.min(startOf(first), within), period);
    return period;
  }

  private Timestamp startOf(LocalDate day) {
    LocalDateTime midnight = day.atStartOfDay();
    return new Timestamp(1_000_000 * midnight.toEpochSecond(query.zone().getOffset(midnight)));
  }
}
