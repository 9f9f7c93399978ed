package dev.daybook.replay.tail;

import dev.daybook.statemachine.format.FormatException;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The place of one event. Consumers treat its text as opaque.
 *
 * @param index the event's place within its record
 * @param history tells this record from another with its number, in a history that forked; empty in
 *     a cursor that a person typed
 */
public record Cursor(long seq, int index, String history) {
  private static final Pattern TEXT =
      Pattern.compile("(\\d{1,18})(?:\\.(\\d{1,9}))?(?:-([0-9a-f]{1,16}))?");

  /** A bare record number stands for that record's last event. */
  public static Cursor parse(String text) {
    var parts = TEXT.matcher(text.strip());
    if (!parts.matches()) {
      throw new FormatException(
          FormatException.quote(text) + " is not a cursor; copy one from the output of tail");
    }
    int index = parts.group(2) == null ? Integer.MAX_VALUE : Integer.parseInt(parts.group(2));
    return new Cursor(
        Long.parseLong(parts.group(1)), index, Objects.requireNonNullElse(parts.group(3), ""));
  }

  /** Whether it is known, without reading that record, to stand after all of it. */
  boolean isEndOf(long record) {
    return seq == record && (record == 0 || (index == Integer.MAX_VALUE && history.isEmpty()));
  }

  @Override
  public String toString() {
    return seq + "." + index + (history.isEmpty() ? "" : "-" + history);
  }
}
