package dev.daybook.scheduler.config;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;

/** The syntax of the configuration file. */
public final class Toml {
  private static final int MAX_CHARS = 1 << 20;

  private Toml() {}

  public static JsonNode parse(String text) {
    if (text.length() > MAX_CHARS) {
      throw new FormatException("larger than 1 MiB");
    }
    try {
      // Editors on Windows begin a file with a byte order mark.
      JsonNode document = new TomlMapper().readTree(text.replaceFirst("^\uFEFF", ""));
      return asJson(document, new ArrayDeque<>(), 1);
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw new FormatException(
          (at == null ? "" : "line " + at.getLineNr() + ": ")
              + "not valid TOML: "
              + e.getOriginalMessage());
    }
  }

  /** The configuration is journaled as JSON, which has fewer numbers than TOML. */
  private static JsonNode asJson(JsonNode node, Deque<String> keys, int depth) {
    if (node.isContainerNode() && depth > Json.MAX_DEPTH) {
      throw new FormatException("nested deeper than " + Json.MAX_DEPTH + " levels");
    }
    if (node.isDouble() && node.doubleValue() == Double.POSITIVE_INFINITY) {
      return TextNode.valueOf("inf");
    }
    if (node.isFloatingPointNumber() && !Double.isFinite(node.doubleValue())) {
      throw new FormatException(String.join(".", keys) + ": expected a finite number or inf");
    }
    if (node instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, asJson(array.get(i), keys, depth + 1));
      }
    }
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      keys.addLast(field.getKey());
      field.setValue(asJson(field.getValue(), keys, depth + 1));
      keys.removeLast();
    }
    return node;
  }
}
