package dev.daybook.protocol;

/** The server answered a request with an error. The message is one line for the user. */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int errnum;

  public RefusedException(int errnum, String text) {
    super(text);
    this.errnum = errnum;
  }

  /** One of {@link Errno}. */
  public int errnum() {
    return errnum;
  }
}
