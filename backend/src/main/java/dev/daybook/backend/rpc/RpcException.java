package dev.daybook.backend.rpc;

/** Fails a request with an errno that no rejection of the engine's stands for. */
public final class RpcException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int errnum;

  public RpcException(int errnum, String message) {
    super(message, null, false, false);
    this.errnum = errnum;
  }

  int errnum() {
    return errnum;
  }
}
