package dev.daybook.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.daybook.statemachine.format.Json;
import java.util.regex.Pattern;

/** Mends what users can put in JSON and Flux's library cannot read. */
public final class FluxJson {
  /** A NUL, or half of a surrogate pair. */
  private static final Pattern UNREADABLE = Pattern.compile("[\\x00\\p{Cs}]");

  private FluxJson() {}

  /** A copy in which those characters are replaced, and an integer of over 64 bits is a string. */
  public static ObjectNode readable(ObjectNode object) {
    return (ObjectNode) readable(object, 1);
  }

  private static JsonNode readable(JsonNode node, int depth) {
    // No deeper than Daybook itself parses, since a daemon reads the last one's responses.
    if (node.isBigInteger() || (node.isContainerNode() && depth > Json.MAX_DEPTH)) {
      return TextNode.valueOf(readable(Json.text(node)));
    }
    if (node.isObject()) {
      ObjectNode copy = Json.object();
      node.forEachEntry((key, value) -> copy.set(readable(key), readable(value, depth + 1)));
      return copy;
    }
    if (node.isArray()) {
      return Json.array()
          .addAll(node.valueStream().map(item -> readable(item, depth + 1)).toList());
    }
    return node.isTextual() ? TextNode.valueOf(readable(node.textValue())) : node;
  }

  private static String readable(String text) {
    return UNREADABLE.matcher(text).replaceAll("\uFFFD");
  }
}
