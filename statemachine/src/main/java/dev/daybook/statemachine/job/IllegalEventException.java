package dev.daybook.statemachine.job;

/** An event that cannot happen in the state that it was applied to. Nothing was changed. */
public final class IllegalEventException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public IllegalEventException(String message) {
    super(message);
  }
}
