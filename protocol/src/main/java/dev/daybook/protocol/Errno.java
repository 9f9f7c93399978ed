package dev.daybook.protocol;

/** The Linux error numbers that responses carry. */
public final class Errno {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int EIO = 5;
  public static final int ECHILD = 10;
  public static final int EAGAIN = 11;
  public static final int EBUSY = 16;
  public static final int EEXIST = 17;
  public static final int EINVAL = 22;
  public static final int ENOSPC = 28;
  public static final int EPIPE = 32;
  public static final int ENOSYS = 38;

  /** Marks the normal end of a stream. */
  public static final int ENODATA = 61;

  public static final int EPROTO = 71;
  public static final int EOVERFLOW = 75;
  public static final int ENOTSUP = 95;

  /** The connection that a request went by has closed. */
  public static final int ECONNRESET = 104;

  /** The broker that a request was for has been lost. */
  public static final int EHOSTUNREACH = 113;

  /** What the C library says of ENOENT, and so all that Flux's job-list says of an unknown job. */
  public static final String ENOENT_TEXT = "No such file or directory";

  private Errno() {}

  /** Words for a refusal that came without any. */
  static String describe(int errnum) {
    return switch (errnum) {
      case EPERM -> "not permitted";
      case ENOENT -> "not found";
      case EIO -> "the backend could not read or write its state";
      case EAGAIN -> "the backend is busy; try again";
      case EEXIST -> "already exists";
      case EINVAL -> "invalid request";
      case ENOSPC -> "the backend's disk is full";
      case ENOSYS -> "the backend does not offer this request";
      case ENODATA -> "no data";
      case EPROTO -> "malformed request";
      case EOVERFLOW -> "too large";
      case ECONNRESET -> "the connection was lost";
      default -> "error " + errnum;
    };
  }
}
