package dev.daybook.statemachine.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of a JSON object, and names them by their dotted path when it refuses one. A
 * field that is null counts as absent. It is a view: it neither copies nor changes the object.
 */
public final class Fields {
  private final ObjectNode node;

  /** The dotted path is built lazily, since only a refusal needs it. */
  private final Supplier<String> path;

  private Fields(ObjectNode node, Supplier<String> path) {
    this.node = node;
    this.path = path;
  }

  /** A reader of {@code node}, which is found at {@code path}; the root's path is empty. */
  public static Fields of(JsonNode node, String path) {
    return of(node, () -> path);
  }

  private static Fields of(JsonNode node, Supplier<String> path) {
    if (!node.isObject()) {
      throw new FormatException(
          (path.get().isEmpty() ? "" : path.get() + ": ")
              + "expected an object, got "
              + describe(node));
    }
    return new Fields((ObjectNode) node, path);
  }

  public ObjectNode node() {
    return node;
  }

  public boolean has(String key) {
    return node.hasNonNull(key);
  }

  /** The keys that have a value, in the document's order. */
  public List<String> keys() {
    List<String> keys = new ArrayList<>(node.size());
    node.fieldNames().forEachRemaining(keys::add);
    keys.removeIf(key -> !has(key));
    return keys;
  }

  public Fields object(String key) {
    return of(node.path(key), () -> pathTo(key));
  }

  /** The object, or an empty one if it is absent. */
  public Fields optionalObject(String key) {
    return has(key) ? object(key) : new Fields(Json.object(), () -> pathTo(key));
  }

  /** A list of objects, empty if it is absent. */
  public List<Fields> objects(String key) {
    List<Fields> objects = new ArrayList<>();
    for (JsonNode element : list(key)) {
      int index = objects.size();
      objects.add(of(element, () -> pathTo(key) + "[" + index + "]"));
    }
    return objects;
  }

  public String text(String key) {
    JsonNode value = node.path(key);
    if (!value.isTextual()) {
      throw expected(key, "a string");
    }
    return value.textValue();
  }

  public String text(String key, String fallback) {
    return has(key) ? text(key) : fallback;
  }

  public @Nullable String optionalText(String key) {
    return has(key) ? text(key) : null;
  }

  /** A list of strings, empty if it is absent. */
  public List<String> texts(String key) {
    List<String> texts = new ArrayList<>();
    for (JsonNode element : list(key)) {
      if (!element.isTextual()) {
        throw error(key + "[" + texts.size() + "]", "expected a string, got " + describe(element));
      }
      texts.add(element.textValue());
    }
    return texts;
  }

  public long integer(String key, long min, long max) {
    JsonNode value = node.path(key);
    if (!value.isIntegralNumber()
        || !value.canConvertToLong()
        || value.longValue() < min
        || value.longValue() > max) {
      throw expected(key, "an integer from " + min + " to " + max);
    }
    return value.longValue();
  }

  public long integer(String key, long min, long max, long fallback) {
    return has(key) ? integer(key, min, max) : fallback;
  }

  public double number(String key) {
    JsonNode value = node.path(key);
    if (!value.isNumber() || !Double.isFinite(value.doubleValue())) {
      throw expected(key, "a number");
    }
    return value.doubleValue();
  }

  public double number(String key, double fallback) {
    return has(key) ? number(key) : fallback;
  }

  public boolean bool(String key, boolean fallback) {
    if (has(key) && !node.get(key).isBoolean()) {
      throw expected(key, "true or false");
    }
    return node.path(key).asBoolean(fallback);
  }

  /** Gives a string to {@code parser}, and puts the field's name before any refusal. */
  public <T> T parse(String key, Function<String, T> parser) {
    String text = text(key);
    try {
      return parser.apply(text);
    } catch (FormatException e) {
      throw error(key, e.getMessage());
    }
  }

  public <T> T parse(String key, Function<String, T> parser, T fallback) {
    return has(key) ? parse(key, parser) : fallback;
  }

  public void allowOnly(String... keys) {
    List<String> allowed = Arrays.asList(keys);
    for (Map.Entry<String, JsonNode> field : node.properties()) {
      if (!allowed.contains(field.getKey()) && !field.getValue().isNull()) {
        throw error(
            field.getKey(),
            "unknown key; expected "
                + (keys.length == 0 ? "none" : "one of " + String.join(", ", keys)));
      }
    }
  }

  public FormatException error(String key, String problem) {
    return new FormatException(pathTo(key) + ": " + problem);
  }

  /** A refusal that says what the field should be, and what it is. */
  public FormatException expected(String key, String what) {
    return error(key, "expected " + what + ", got " + describe(node.path(key)));
  }

  private JsonNode list(String key) {
    if (has(key) && !node.get(key).isArray()) {
      throw expected(key, "a list");
    }
    return node.path(key);
  }

  private String pathTo(String key) {
    String name = FormatException.shorten(key, 64);
    String parent = path.get();
    return parent.isEmpty() ? name : parent + "." + name;
  }

  private static String describe(JsonNode value) {
    return switch (value.getNodeType()) {
      case MISSING, NULL -> "nothing";
      case OBJECT -> "an object";
      case ARRAY -> "a list of " + value.size();
      case STRING -> FormatException.quote(value.textValue());
      default -> FormatException.shorten(value.asText(), 24);
    };
  }
}
