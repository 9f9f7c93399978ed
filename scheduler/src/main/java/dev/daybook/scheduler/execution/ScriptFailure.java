package dev.daybook.scheduler.execution;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.WaitStatus;

/**
 * Nodes on which a prolog or epilog failed in the same way.
 *
 * @param note empty if the status says it all
 */
public record ScriptFailure(IdSet ranks, int waitStatus, String note, Ending ending) {

  public enum Ending {
    BY_ITSELF,
    /** The script was told to end, and did. */
    TERMINATED,
    /** The script was told to end, and Daybook gave up waiting for that. */
    ABANDONED
  }

  /** For a drain's reason. Sites' scripts match these words of Flux's. */
  String verdict(boolean wasCancelled) {
    return ending == Ending.BY_ITSELF
        ? "failed"
        : wasCancelled ? "canceled then timed out" : "timed out";
  }

  /** For an exception's note. */
  String describe(boolean wasCancelled) {
    if (ending != Ending.BY_ITSELF) {
      return verdict(wasCancelled);
    }

    if (!note.isEmpty()) {
      return "failed: " + note;
    }
    int signal = WaitStatus.signal(waitStatus);
    return signal > 0
        ? "killed by signal " + signal
        : "exited with code=" + WaitStatus.exitCode(waitStatus);
  }
}
