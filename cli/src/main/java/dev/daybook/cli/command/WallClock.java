package dev.daybook.cli.command;

import dev.daybook.statemachine.format.Timestamp;

/** The time by the caller's clock, which typed times such as {@code +1h} are relative to. */
public final class WallClock {
  private WallClock() {}

  public static Timestamp now() {
    return new Timestamp(System.currentTimeMillis() * 1000);
  }
}
