package dev.daybook.statemachine.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * JSON text to trees and back. It streams, because building an ObjectMapper would cost a
 * short-lived client more than the rest of its work.
 */
public final class Json {
  public static final int MAX_DEPTH = 64;

  /** For what users store, which answers wrap in further levels. */
  public static final int MAX_USER_DEPTH = 48;

  static final int MAX_BYTES = 64 << 20;

  /** Enough for the commonest answer, a job's id. */
  private static final int FIRST_BLOCK_BYTES = 32;

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final JsonFactory STREAMS =
      JsonFactory.builder().disable(JsonFactory.Feature.INTERN_FIELD_NAMES).build();

  private Json() {}

  public static ObjectNode object() {
    return NODES.objectNode();
  }

  public static ArrayNode array() {
    return NODES.arrayNode();
  }

  /** How many objects and lists lie within each other. */
  public static int depth(JsonNode node) {
    return node.isContainerNode()
        ? 1 + node.valueStream().mapToInt(Json::depth).max().orElse(0)
        : 0;
  }

  public static JsonNode parse(String text) {
    return parse(text.getBytes(UTF_8));
  }

  /** Reads exactly one value, of at most 64 MiB and 64 levels, with no key given twice. */
  public static JsonNode parse(byte[] bytes) {
    return parse(bytes, bytes.length);
  }

  /** Parses the first {@code length} bytes. */
  public static JsonNode parse(byte[] bytes, int length) {
    if (length > MAX_BYTES) {
      throw new FormatException("invalid JSON: larger than " + Sizes.format(MAX_BYTES));
    }
    try (JsonParser in = STREAMS.createParser(bytes, 0, length)) {
      return readDocument(in);
    } catch (IOException e) {
      throw new FormatException("invalid JSON: not UTF-8 text");
    }
  }

  /**
   * The value that some keys lead to in text that is known to be JSON, with no tree of the rest.
   */
  public static JsonNode find(String json, List<String> keys) {
    try (JsonParser in = STREAMS.createParser(json)) {
      in.nextToken();
      for (String key : keys) {
        if (!in.isExpectedStartObjectToken() || !skipTo(in, key)) {
          return NODES.missingNode();
        }
      }
      return read(in, 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean skipTo(JsonParser in, String key) throws IOException {
    for (String name; (name = in.nextFieldName()) != null; in.skipChildren()) {
      in.nextToken();
      if (name.equals(key)) {
        return true;
      }
    }
    return false;
  }

  /** Reads one YAML or JSON document. YAML may be 1 MiB long, with its aliases written out. */
  public static JsonNode parseYaml(byte[] bytes) {
    try {
      // YAML 1.1 is not quite a superset of JSON: it refuses tabs, for one.
      return parse(bytes);
    } catch (FormatException notJson) {
      return YamlReader.read(bytes);
    }
  }

  public static byte[] bytes(JsonNode node) {
    ByteArrayBuilder bytes = new ByteArrayBuilder(FIRST_BLOCK_BYTES);
    try (JsonGenerator out = STREAMS.createGenerator(bytes)) {
      write(node, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static String text(JsonNode node) {
    return new String(bytes(node), UTF_8);
  }

  /** A list, which can only be written, of as many items as it takes to pass a number of bytes. */
  public static JsonNode listOfAbout(int bytes, Iterator<? extends JsonNode> items) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try (JsonGenerator out = STREAMS.createGenerator(text)) {
      out.writeStartArray();
      while (items.hasNext() && text.size() + out.getOutputBuffered() < bytes) {
        write(items.next(), out);
      }
      out.writeEndArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return NODES.rawValueNode(new RawValue(text.toString(UTF_8)));
  }

  private static JsonNode readDocument(JsonParser in) throws IOException {
    try {
      if (in.nextToken() == null) {
        throw new JsonParseException(in, "it is empty");
      }
      JsonNode value = read(in, 1);
      if (in.nextToken() != null) {
        throw new JsonParseException(in, "more text follows the value");
      }
      return value;
    } catch (JsonProcessingException e) {
      JsonLocation at = Objects.requireNonNullElse(e.getLocation(), in.currentLocation());
      // Jackson's messages end with advice for programmers.
      String problem =
          e.getOriginalMessage().split(" \\((for |start marker)|: enable |, from `", 2)[0];
      throw invalid("JSON", at.getLineNr(), at.getColumnNr(), problem);
    }
  }

  static FormatException invalid(String language, int line, int column, String problem) {
    return new FormatException(
        "invalid "
            + language
            + " at line "
            + line
            + ", column "
            + column
            + ": "
            + FormatException.shorten(problem, 120));
  }

  private static JsonNode read(JsonParser in, int depth) throws IOException {
    JsonToken token = in.currentToken();
    if (token.isStructStart() && depth > MAX_DEPTH) {
      throw new JsonParseException(in, "nested deeper than " + MAX_DEPTH + " levels");
    }
    return switch (token) {
      case START_OBJECT -> readObject(in, depth);
      case START_ARRAY -> readArray(in, depth);
      case VALUE_STRING -> NODES.textNode(readText(in));
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> readNumber(in);
      case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(in.getBooleanValue());
      case VALUE_NULL -> NODES.nullNode();
      default -> throw new JsonParseException(in, "expected a value");
    };
  }

  private static JsonNode readObject(JsonParser in, int depth) throws IOException {
    ObjectNode object = object();
    while (in.nextToken() != JsonToken.END_OBJECT) {
      String key = readText(in);
      in.nextToken();
      if (object.replace(key, read(in, depth + 1)) != null) {
        throw new JsonParseException(in, "duplicate key " + FormatException.quote(key));
      }
    }
    return object;
  }

  private static JsonNode readArray(JsonParser in, int depth) throws IOException {
    ArrayNode array = array();
    while (in.nextToken() != JsonToken.END_ARRAY) {
      array.add(read(in, depth + 1));
    }
    return array;
  }

  private static String readText(JsonParser in) throws IOException {
    String text = in.getText();
    if (!isUnicode(text)) {
      throw new JsonParseException(in, "a string holds half of a surrogate pair");
    }
    return text;
  }

  /** A lone surrogate has no UTF-8 form, so it would not come back from the journal unchanged. */
  public static boolean isUnicode(String text) {
    // With no branch in it, this loop takes many characters at a time.
    int bits = 0;
    for (int at = 0; at < text.length(); at++) {
      bits |= text.charAt(at);
    }
    return bits < Character.MIN_SURROGATE || UTF_8.newEncoder().canEncode(text);
  }

  private static JsonNode readNumber(JsonParser in) throws IOException {
    return switch (in.getNumberType()) {
      case INT -> NODES.numberNode(in.getIntValue());
      case LONG -> NODES.numberNode(in.getLongValue());
      case BIG_INTEGER -> NODES.numberNode(in.getBigIntegerValue());
      case FLOAT, DOUBLE, BIG_DECIMAL -> {
        if (!Double.isFinite(in.getDoubleValue())) {
          throw new JsonParseException(in, "the number is too large");
        }
        yield NODES.numberNode(in.getDoubleValue());
      }
    };
  }

  private static void write(JsonNode node, JsonGenerator out) throws IOException {
    switch (node.getNodeType()) {
      case OBJECT -> {
        out.writeStartObject();
        for (Map.Entry<String, JsonNode> field : node.properties()) {
          out.writeFieldName(field.getKey());
          write(field.getValue(), out);
        }
        out.writeEndObject();
      }
      case ARRAY -> {
        out.writeStartArray();
        for (JsonNode element : node) {
          write(element, out);
        }
        out.writeEndArray();
      }
      case STRING, BINARY -> out.writeString(node.asText());
      case NUMBER ->
          out.writeNumber(node.isIntegralNumber() ? node.asText() : plain(node.doubleValue()));
      case BOOLEAN -> out.writeBoolean(node.booleanValue());
      case NULL, MISSING -> out.writeNull();
      case POJO -> out.writeRawValue((String) ((RawValue) ((POJONode) node).getPojo()).rawValue());
    }
  }

  /**
   * Writes a number without an exponent, unless it is extreme: 1e308 would take sixty times the
   * room.
   */
  private static String plain(double number) {
    if (!Double.isFinite(number)) {
      throw new IllegalArgumentException(number + " has no JSON form");
    }
    String shortest = NumberOutput.toString(number, true);
    if (shortest.indexOf('E') < 0 || Math.abs(number) < 1e-9 || Math.abs(number) >= 1e21) {
      return shortest;
    }
    // Every date comes this way, and needs only its point moved.
    int end = shortest.length() - "E9".length();
    if (number > 0 && shortest.endsWith("E9") && end > 11) {
      return shortest.charAt(0) + shortest.substring(2, 11) + "." + shortest.substring(11, end);
    }
    BigDecimal decimal = new BigDecimal(shortest).stripTrailingZeros();
    return decimal.setScale(Math.max(1, decimal.scale())).toPlainString();
  }
}
