package dev.daybook.cli.print;

/** The reader of our output has closed it, as {@code head} does. That is not a failure. */
public final class ClosedOutputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ClosedOutputException(Throwable cause) {
    super(cause);
  }
}
