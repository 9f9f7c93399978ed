package dev.daybook.backend.rpc;

import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.FormatException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns each way of failing into the response that Flux gives for it. */
final class ErrorResponses {
  private static final Logger LOG = LoggerFactory.getLogger(ErrorResponses.class);

  /** An error may repeat what the client sent, which can be of any length. */
  private static final int MAX_ERROR_CHARS = 1000;

  private ErrorResponses() {}

  static Message of(Message request, Throwable failure) {
    Throwable cause = FutureFailures.causeOf(failure);
    int errnum = errnumOf(cause);
    if (errnum == Errno.EIO) {
      LOG.warn("{} failed", request.topic(), cause);
    }
    return request.error(errnum, oneLine(cause.getMessage()));
  }

  private static @Nullable String oneLine(@Nullable String message) {
    if (message == null) {
      return null;
    }
    String brief =
        message.length() > MAX_ERROR_CHARS
            ? message.substring(0, MAX_ERROR_CHARS) + "..."
            : message;
    return brief.replaceAll("\\R", " ");
  }

  private static int errnumOf(Throwable failure) {
    if (failure instanceof Rejection rejection) {
      return switch (rejection.kind()) {
        case INVALID -> Errno.EINVAL;
        case NOT_FOUND -> Errno.ENOENT;
        case DENIED -> Errno.EPERM;
        case CONFLICT -> Errno.EEXIST;
        case NO_SPACE -> Errno.ENOSPC;
      };
    }
    if (failure instanceof RpcException rpc) {
      return rpc.errnum();
    }
    return failure instanceof FormatException ? Errno.EINVAL : FutureFailures.errnumOf(failure);
  }
}
