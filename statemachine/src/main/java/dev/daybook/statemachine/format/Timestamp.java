package dev.daybook.statemachine.format;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An instant, in microseconds since the Unix epoch. Its arithmetic saturates. */
public record Timestamp(long micros) implements Comparable<Timestamp> {
  public static final Timestamp EPOCH = new Timestamp(0);
  public static final Timestamp NEVER = new Timestamp(Long.MAX_VALUE);

  public static Timestamp ofSeconds(double seconds) {
    return new Timestamp(Math.round(seconds * 1e6));
  }

  public static Timestamp min(Timestamp a, Timestamp b) {
    return a.isAfter(b) ? b : a;
  }

  public static Timestamp max(Timestamp a, Timestamp b) {
    return a.isBefore(b) ? b : a;
  }

  public double seconds() {
    return micros / 1e6;
  }

  /** {@link #NEVER} stays as it is, whatever is added or taken away. */
  public Timestamp plus(Duration duration) {
    return equals(NEVER)
        ? this
        : new Timestamp(add(micros, TimeUnit.MICROSECONDS.convert(duration)));
  }

  public Timestamp minus(Duration duration) {
    long less = Math.max(TimeUnit.MICROSECONDS.convert(duration), -Long.MAX_VALUE);
    return equals(NEVER) ? this : new Timestamp(add(micros, -less));
  }

  /** Negative if {@code later} is earlier, and at most 292 years, so it fits in nanoseconds. */
  public Duration until(Timestamp later) {
    return Fsd.ofMicros(add(later.micros, -Math.max(micros, -Long.MAX_VALUE)));
  }

  public boolean isAfter(Timestamp other) {
    return micros > other.micros;
  }

  public boolean isBefore(Timestamp other) {
    return micros < other.micros;
  }

  public Instant toInstant() {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  @Override
  public int compareTo(Timestamp other) {
    return Long.compare(micros, other.micros);
  }

  /** Written out, since a record's own is slow until it is fully compiled. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Timestamp time && micros == time.micros;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(micros);
  }

  @Override
  public String toString() {
    return equals(NEVER) ? "never" : toInstant().toString();
  }

  private static long add(long a, long b) {
    if (b > 0) {
      return a > Long.MAX_VALUE - b ? Long.MAX_VALUE : a + b;
    }
    return a < Long.MIN_VALUE - b ? Long.MIN_VALUE : a + b;
  }
}
