package dev.daybook.scheduler.fake;

import dev.daybook.scheduler.port.Clock;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Time that moves only when a test says so. */
public final class FakeClock implements Clock {
  public static final Timestamp START = Timestamp.ofSeconds(1_800_000_000);

  private Timestamp wall;
  private long monotonicMicros;
  private Timestamp lastAlive = Timestamp.EPOCH;
  private Supplier<Timestamp> journalTime;

  public FakeClock() {
    this(START);
  }

  public FakeClock(Timestamp start) {
    wall = start;
  }

  /** Lets time pass with no backend running. */
  public void outage(Duration duration) {
    lastAlive = wall;
    advance(duration);
  }

  @Override
  public Timestamp lastAlive() {
    return lastAlive;
  }

  /** The next backend has only the wall clock to go by. */
  public void reboot() {
    journalTime = null;
  }

  @Override
  public Optional<Timestamp> journalTime() {
    return Optional.ofNullable(journalTime).map(Supplier::get);
  }

  @Override
  public void carryOver(Supplier<Timestamp> time) {
    journalTime = time;
  }

  /** So many seconds into a test. */
  public static Timestamp at(long seconds) {
    return START.plus(Duration.ofSeconds(seconds));
  }

  public void advance(Duration duration) {
    wall = wall.plus(duration);
    monotonicMicros += TimeUnit.MICROSECONDS.convert(duration);
  }

  /** Sets the wall clock alone, as an administrator or NTP might. */
  public void step(Duration duration) {
    wall = wall.plus(duration);
  }

  @Override
  public Timestamp wall() {
    return wall;
  }

  @Override
  public long monotonicMicros() {
    return monotonicMicros;
  }
}
