package dev.daybook.statemachine.job;

/** The states of RFC 21, with the bits that stand for them on the wire. */
public enum JobState {
  NEW(1),
  DEPEND(2),
  PRIORITY(4),
  SCHED(8),
  RUN(16),
  CLEANUP(32),
  INACTIVE(64);

  /** The virtual states, as masks. */
  public static final int PENDING = 2 | 4 | 8;

  public static final int RUNNING = 16 | 32;
  public static final int ACTIVE = PENDING | RUNNING;

  private final int bit;

  JobState(int bit) {
    this.bit = bit;
  }

  public int bit() {
    return bit;
  }

  public boolean isIn(int mask) {
    return (bit & mask) != 0;
  }

  public boolean isPending() {
    return isIn(PENDING);
  }

  public boolean isRunning() {
    return isIn(RUNNING);
  }

  public boolean isActive() {
    return isIn(ACTIVE);
  }
}
