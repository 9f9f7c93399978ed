package dev.daybook.statemachine.format;

/** How a process ended, as wait(2) gives it. */
public final class WaitStatus {
  /** An exit with code 1. */
  public static final int FAILED = 1 << 8;

  private static final int SIGNALLED = 128;

  private WaitStatus() {}

  /** As a shell gives it: 128 more than the number of a fatal signal. */
  public static int exitCode(int waitStatus) {
    int signal = waitStatus & 0x7f;
    return signal == 0 ? waitStatus >> 8 : SIGNALLED + signal;
  }
}
