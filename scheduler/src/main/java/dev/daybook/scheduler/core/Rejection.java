package dev.daybook.scheduler.core;

/** A command was refused, and changed nothing. The message says why, in one line. */
public final class Rejection extends RuntimeException {
  private static final long serialVersionUID = 1;

  public enum Kind {
    INVALID,
    NOT_FOUND,
    DENIED,
    CONFLICT,
    NO_SPACE
  }

  private final Kind kind;

  public Rejection(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  public static Rejection invalid(String message) {
    return new Rejection(Kind.INVALID, message);
  }

  public Kind kind() {
    return kind;
  }
}
