package dev.daybook.statemachine.job;

/** How an inactive job ended, with the bits that stand for it on the wire. */
public enum JobResult {
  COMPLETED(1),
  FAILED(2),
  CANCELED(4),
  TIMEOUT(8);

  private final int bit;

  JobResult(int bit) {
    this.bit = bit;
  }

  public int bit() {
    return bit;
  }

  /** The result of a job that did not complete, from the type of its worst exception. */
  static JobResult ofException(String type) {
    return switch (type) {
      case "cancel" -> CANCELED;
      // As in Flux, the "timelimit" that RFC 21 names is a plain failure.
      case "timeout" -> TIMEOUT;
      default -> FAILED;
    };
  }
}
