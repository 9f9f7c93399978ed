package dev.daybook.replay.rebuild;

import dev.daybook.statemachine.format.Timestamp;

/** How much of history to read. */
public record Until(long seq, Timestamp wallTime) {
  public static final Until END = new Until(Long.MAX_VALUE, Timestamp.NEVER);

  public static Until seq(long seq) {
    return new Until(seq, Timestamp.NEVER);
  }

  public static Until time(Timestamp wallTime) {
    return new Until(Long.MAX_VALUE, wallTime);
  }

  boolean includes(long recordSeq, Timestamp recordWallTime) {
    return recordSeq <= seq && !recordWallTime.isAfter(wallTime);
  }
}
