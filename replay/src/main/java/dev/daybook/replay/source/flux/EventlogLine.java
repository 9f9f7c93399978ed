package dev.daybook.replay.source.flux;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.FluxEvents;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An RFC 18 entry, and where it was read.
 *
 * @param contextJson held as text, which takes a fraction of a tree's memory
 */
record EventlogLine(Timestamp time, String name, String contextJson, String file, long number) {
  private static final Pattern TEXT_HEAD =
      Pattern.compile("([0-9]+\\.[0-9]+)\\s+([^\\s=]+)(?=\\s|$)");

  static EventlogLine of(JsonNode json, String file, long number) {
    Fields entry = Fields.of(json, "");
    return new EventlogLine(
        FluxEvents.time(entry),
        entry.text("name").intern(),
        Json.text(entry.optionalObject("context").node()),
        file,
        number);
  }

  /** Reads JSON, or the default text of {@code flux job eventlog}. */
  static EventlogLine parse(String text, String file, long number) {
    return of(text.startsWith("{") ? json(text) : fromText(text), file, number);
  }

  /** The parser's own message could quote a job's environment. */
  static JsonNode json(String text) {
    try {
      return Json.parse(text);
    } catch (FormatException e) {
      throw new FormatException("not valid JSON, or cut short");
    }
  }

  private static JsonNode fromText(String text) {
    Matcher head = TEXT_HEAD.matcher(text);
    if (!head.lookingAt()) {
      throw new FormatException(
          "expected one event a line: a JSON object, or a time in seconds and a name");
    }
    ObjectNode entry =
        Json.object()
            .put("timestamp", Double.parseDouble(head.group(1)))
            .put("name", head.group(2));
    ObjectNode context = entry.putObject("context");
    int at = head.end();
    while (at < text.length()) {
      int equals = text.indexOf('=', at);
      if (equals < 0) {
        throw new FormatException("expected key=value after the event's name");
      }
      int end = endOfValue(text, equals + 1);
      context.set(text.substring(at, equals).strip(), json(text.substring(equals + 1, end)));
      at = end;
    }
    return entry;
  }

  /** A value is compact JSON, so it has spaces only inside its strings. */
  private static int endOfValue(String text, int start) {
    boolean quoted = false;
    int at = start;
    while (at < text.length() && (quoted || !Character.isWhitespace(text.charAt(at)))) {
      quoted ^= text.charAt(at) == '"';
      at += text.charAt(at) == '\\' ? 2 : 1;
    }
    return Math.min(at, text.length());
  }

  Fields context() {
    return Fields.of(Json.parse(contextJson), name);
  }

  boolean is(String eventName) {
    return name.equals(eventName);
  }

  String place() {
    return file + ":" + number;
  }

  /** Two records of the same things as one, which keeps the order of each and repeats nothing. */
  static List<EventlogLine> merge(List<EventlogLine> first, List<EventlogLine> second) {
    record Key(long micros, String name) {}
    Set<Key> known = new HashSet<>();
    for (EventlogLine line : first) {
      // The text form rounds its times, not always as we do.
      for (long error = -1; error <= 1; error++) {
        known.add(new Key(line.time.micros() + error, line.name));
      }
    }
    List<EventlogLine> merged = new ArrayList<>();
    int next = 0;
    for (EventlogLine line : second) {
      if (!known.contains(new Key(line.time.micros(), line.name))) {
        while (next < first.size() && !first.get(next).time.isAfter(line.time)) {
          merged.add(first.get(next++));
        }
        merged.add(line);
      }
    }
    merged.addAll(first.subList(next, first.size()));
    return merged;
  }
}
