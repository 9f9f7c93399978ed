package dev.daybook.scheduler.command;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.Json;

/** The limit on free text that users attach to events. */
final class FreeText {
  private static final int MAX_CHARS = 4096;

  private FreeText() {}

  static String checked(String field, String text) {
    if (text.length() > MAX_CHARS) {
      throw Rejection.invalid(field + ": longer than " + MAX_CHARS + " characters");
    }
    return text;
  }

  static String checked(String field, JsonNode json) {
    if (Json.depth(json) > Json.MAX_USER_DEPTH) {
      throw Rejection.invalid(field + ": nested deeper than " + Json.MAX_USER_DEPTH + " levels");
    }
    return checked(field, Json.text(json));
  }

  /** For text that Flux has accepted already. */
  static String cut(String text) {
    return text.length() > MAX_CHARS
        ? text.substring(0, text.offsetByCodePoints(MAX_CHARS, -1))
        : text;
  }
}
