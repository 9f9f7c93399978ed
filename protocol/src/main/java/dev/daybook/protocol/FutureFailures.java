package dev.daybook.protocol;

import java.util.Objects;
import java.util.concurrent.CompletionException;

/** Reads the failure of a future. */
public final class FutureFailures {
  private FutureFailures() {}

  /** Without the wrapper that a later stage adds, whose message begins with a class's name. */
  public static Throwable causeOf(Throwable failure) {
    return failure instanceof CompletionException
        ? Objects.requireNonNullElse(failure.getCause(), failure)
        : failure;
  }

  public static String messageOf(Throwable failure) {
    Throwable cause = causeOf(failure);
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
  }

  /** The errno of a refusal, or EIO if it was none. */
  public static int errnumOf(Throwable failure) {
    return causeOf(failure) instanceof RefusedException refused ? refused.errnum() : Errno.EIO;
  }
}
