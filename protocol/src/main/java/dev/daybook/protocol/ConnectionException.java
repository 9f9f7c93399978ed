package dev.daybook.protocol;

import org.jspecify.annotations.Nullable;

/**
 * The server could not be reached, or went away. Requests that had no answer yet may or may not
 * have taken effect. The message is one line for the user.
 */
public final class ConnectionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ConnectionException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
