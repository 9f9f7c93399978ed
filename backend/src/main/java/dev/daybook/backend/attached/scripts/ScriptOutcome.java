package dev.daybook.backend.attached.scripts;

import dev.daybook.scheduler.execution.ScriptFailure;
import dev.daybook.statemachine.format.WaitStatus;

/**
 * How a site's script ended on one rank.
 *
 * @param note empty if the status says it all
 */
record ScriptOutcome(int waitStatus, String note, ScriptFailure.Ending ending) {
  static final ScriptOutcome SUCCESS = new ScriptOutcome(0, "", ScriptFailure.Ending.BY_ITSELF);

  /**
   * A script that is cut short has failed, even if it catches the signal and exits with 0. As in
   * Flux, a rank that cannot be reached has not: it is out of service until its broker returns.
   */
  static ScriptOutcome of(RemoteExit outcome) {
    if (outcome.isRefused()) {
      return outcome.isRankLost() ? SUCCESS : failed(outcome.error());
    }
    int status = outcome.exitCode() << 8;
    return switch (outcome.stdout().lines().findFirst().orElse("")) {
      case "terminated" ->
          new ScriptOutcome(
              Math.max(status, WaitStatus.FAILED),
              "it was terminated",
              ScriptFailure.Ending.TERMINATED);
      case "lost" -> failed("its status was lost");
      case "unrecorded" -> failed("its record could not be made");
      default -> new ScriptOutcome(status, "", ScriptFailure.Ending.BY_ITSELF);
    };
  }

  private static ScriptOutcome failed(String note) {
    return new ScriptOutcome(WaitStatus.FAILED, note, ScriptFailure.Ending.BY_ITSELF);
  }

  boolean isFailure() {
    return waitStatus != 0;
  }

  /** Empty for a success. */
  String problem() {
    return !isFailure() || !note.isEmpty()
        ? note
        : "nonzero exit code " + WaitStatus.exitCode(waitStatus);
  }
}
