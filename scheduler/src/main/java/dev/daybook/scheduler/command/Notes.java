package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;

/** The limit on free text that users attach to events. */
final class Notes {
  private static final int MAX_CHARS = 4096;

  private Notes() {}

  static String checked(String field, String text) {
    if (text.length() > MAX_CHARS) {
      throw Rejection.invalid(field + ": longer than " + MAX_CHARS + " characters");
    }
    return text;
  }

  /** For text that Flux has accepted already. */
  static String cut(String text) {
    return text.length() > MAX_CHARS
        ? text.substring(0, text.offsetByCodePoints(MAX_CHARS, -1))
        : text;
  }
}
