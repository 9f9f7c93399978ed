package dev.daybook.cli.print;

/** Whoever read our output has had enough, as {@code head} does. Not a failure. */
public final class ClosedOutputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ClosedOutputException(Throwable cause) {
    super(cause);
  }
}
