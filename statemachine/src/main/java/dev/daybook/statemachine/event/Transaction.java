package dev.daybook.statemachine.event;

import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import java.util.List;

/**
 * The entries of one journal record, which survive a crash all or none.
 *
 * @param time that of the first entry
 * @param times one for each entry, or none if they all share the first's
 * @param clockOffset how far the wall clock was ahead of those, for a reader that keeps no state
 */
public record Transaction(
    Timestamp time, List<Entry> entries, List<Timestamp> times, Duration clockOffset) {
  public Transaction(Timestamp time, List<Entry> entries) {
    this(time, entries, List.of(), Duration.ZERO);
  }

  public Timestamp timeOf(int entry) {
    return times.isEmpty() ? time : times.get(entry);
  }
}
