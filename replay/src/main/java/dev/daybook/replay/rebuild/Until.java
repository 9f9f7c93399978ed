package dev.daybook.replay.rebuild;

import dev.daybook.statemachine.format.Timestamp;

/**
 * How much of history to read. Its time is the journal's; {@link HistoryExtent#clock} finds that
 * for a date.
 */
public record Until(long seq, Timestamp time) {
  public static final Until END = new Until(Long.MAX_VALUE, Timestamp.NEVER);

  public static Until seq(long seq) {
    return new Until(seq, Timestamp.NEVER);
  }

  public static Until time(Timestamp time) {
    return new Until(Long.MAX_VALUE, time);
  }

  boolean includes(long recordSeq, Timestamp recordTime) {
    return recordSeq <= seq && !recordTime.isAfter(time);
  }
}
