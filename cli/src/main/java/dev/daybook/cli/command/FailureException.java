package dev.daybook.cli.command;

/** The command was understood but cannot be carried out. Exits with 1. */
public final class FailureException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public FailureException(String message) {
    super(message);
  }
}
