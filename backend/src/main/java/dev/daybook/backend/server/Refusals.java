package dev.daybook.backend.server;

import dev.daybook.backend.protocol.Errno;
import dev.daybook.backend.protocol.RefusedException;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.FormatException;

/** The errno that Flux gives for each way of failing. */
final class Refusals {
  private Refusals() {}

  static int of(Throwable failure) {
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
    if (failure instanceof RefusedException refused) {
      return refused.errnum();
    }
    return failure instanceof FormatException ? Errno.EINVAL : Errno.EIO;
  }
}
