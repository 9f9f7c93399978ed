package dev.daybook.statemachine.format;

import java.util.List;

/** How a process ended, as wait(2) gives it. */
public final class WaitStatus {
  /** An exit with code 1. */
  public static final int FAILED = 1 << 8;

  private static final int SIGNALLED = 128;
  private static final int HIGHEST_SIGNAL = 64;

  private WaitStatus() {}

  /**
   * The exit code that a shell would give, which for a fatal signal is 128 more than its number.
   */
  public static int exitCode(int waitStatus) {
    int signal = waitStatus & 0x7f;
    return signal == 0 ? waitStatus >> 8 : SIGNALLED + signal;
  }

  /** The signals as strsignal(3) names them, from 1. Flux's clients print these words. */
  private static final List<String> SIGNALS =
      List.of(
          "Hangup",
          "Interrupt",
          "Quit",
          "Illegal instruction",
          "Trace/breakpoint trap",
          "Aborted",
          "Bus error",
          "Floating point exception",
          "Killed",
          "User defined signal 1",
          "Segmentation fault",
          "User defined signal 2",
          "Broken pipe",
          "Alarm clock",
          "Terminated");

  /** The signal behind a status, its own or a shell's report of it; 0 if there is none. */
  public static int signal(int status) {
    int signal = exitCode(status) - SIGNALLED;
    return signal > 0 && signal <= HIGHEST_SIGNAL ? signal : 0;
  }

  /** How a job with this status failed. */
  public static String describe(int status) {
    int signal = signal(status);
    if (signal == 0) {
      return "task(s) exited with exit code " + exitCode(status);
    }
    String who = (status & 0x7f) != 0 ? "job shell " : "task(s) ";
    return who
        + (signal <= SIGNALS.size()
            ? SIGNALS.get(signal - 1) + " (signal " + signal + ")"
            : "killed by signal " + signal);
  }
}
