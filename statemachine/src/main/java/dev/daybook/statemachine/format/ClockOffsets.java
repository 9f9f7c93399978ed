package dev.daybook.statemachine.format;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far the wall clock has been ahead of the journal's time. The journal counts elapsed time, so
 * that no step of the wall clock can expire a job; this turns its times into the dates that people
 * see.
 *
 * @param since the journal's time from which {@code current} has held
 * @param earlier what held before then, if that is known
 */
public record ClockOffsets(Timestamp since, Duration current, @Nullable ClockOffsets earlier) {
  public static final ClockOffsets NONE = new ClockOffsets(Timestamp.EPOCH, Duration.ZERO, null);

  public ClockOffsets after(Timestamp time, Duration offset) {
    return offset.equals(current) ? this : new ClockOffsets(time, offset, this);
  }

  /** The offsets as they stood at an instant. */
  public ClockOffsets asOf(Timestamp time) {
    ClockOffsets then = this;
    while (then.earlier != null && then.since.isAfter(time)) {
      then = then.earlier;
    }
    return then;
  }

  /** What the wall clock read at an instant, or is expected to read. */
  public Timestamp toWall(Timestamp time) {
    return time.plus(asOf(time).current);
  }

  /**
   * The last instant at which the wall clock read so or, if it jumped over that, the one before the
   * jump.
   */
  public Timestamp toJournal(Timestamp wall) {
    Timestamp beforeJump = null;
    Timestamp end = Timestamp.NEVER;
    for (ClockOffsets stretch = this; stretch != null; stretch = stretch.earlier) {
      Timestamp time = wall.minus(stretch.current);
      if (stretch.earlier == null || !time.isBefore(stretch.since)) {
        if (time.isBefore(end) || end.equals(Timestamp.NEVER)) {
          return time;
        }
        beforeJump = beforeJump == null ? new Timestamp(end.micros() - 1) : beforeJump;
      }
      end = stretch.since;
    }
    return requireNonNull(beforeJump);
  }

  /**
   * The last instant of a period at which the wall clock can have read so, or else the period's
   * end.
   */
  public Timestamp toJournal(Timestamp wall, Timestamp from, Timestamp to) {
    return newestFirst()
        .map(offsets -> wall.minus(offsets.current))
        .filter(time -> !time.isBefore(from) && !time.isAfter(to))
        .findFirst()
        .orElse(to);
  }

  public Stream<ClockOffsets> newestFirst() {
    return Stream.iterate(this, Objects::nonNull, ClockOffsets::earlier);
  }
}
