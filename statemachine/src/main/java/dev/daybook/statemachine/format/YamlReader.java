package dev.daybook.statemachine.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.util.Objects;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** YAML to a JSON tree. Jackson's own reader would give an alias's name in place of its value. */
final class YamlReader extends SafeConstructor {
  /** SnakeYAML's time grows with the square of a scalar's length. JSON has no such cost. */
  private static final int MAX_SIZE = 1 << 20;

  private static final int MAX_NUMBER_LENGTH = 100;
  private static final Set<Tag> TYPED = Set.of(Tag.INT, Tag.FLOAT, Tag.BOOL, Tag.NULL);

  private long size;

  private YamlReader(LoaderOptions options) {
    super(options);
  }

  static JsonNode read(byte[] bytes) {
    if (bytes.length > MAX_SIZE) {
      throw new FormatException(
          "not JSON, and too large for YAML, whose limit is " + Sizes.format(MAX_SIZE));
    }
    LoaderOptions options = new LoaderOptions();
    options.setNestingDepthLimit(Json.MAX_DEPTH);
    try {
      StreamReader text = new StreamReader(new UnicodeReader(new ByteArrayInputStream(bytes)));
      Node root =
          new Composer(new ParserImpl(text, options), new Resolver(), options).getSingleNode();
      if (root == null) {
        throw new FormatException("invalid YAML: it is empty");
      }
      return new YamlReader(options).convert(root, 1);
    } catch (MarkedYAMLException e) {
      throw invalid(
          e.getProblemMark(),
          (Objects.toString(e.getContext(), "") + " " + e.getProblem()).strip());
    } catch (YAMLException | IllegalArgumentException e) {
      // SnakeYAML refuses a bad tag or escape with the latter, and gives no position.
      String problem = e.getCause() == null ? String.valueOf(e.getMessage()) : "not UTF-8 text";
      throw new FormatException("invalid YAML: " + FormatException.shorten(problem, 120));
    }
  }

  private JsonNode convert(Node node, int depth) {
    spend(node, 1);
    return switch (node.getNodeId()) {
      case mapping -> object((MappingNode) node, inside(node, depth));
      case sequence -> array((SequenceNode) node, inside(node, depth));
      case scalar, anchor -> scalar(node);
    };
  }

  private JsonNode object(MappingNode node, int depth) {
    ObjectNode object = Json.object();
    for (NodeTuple field : node.getValue()) {
      String key = text(field.getKeyNode());
      if (object.replace(key, convert(field.getValueNode(), depth)) != null) {
        throw invalid(
            field.getKeyNode().getStartMark(), "duplicate key " + FormatException.quote(key));
      }
    }
    if (node.isMerged()) {
      merge(object, node.getStartMark());
    }
    return object;
  }

  /** Applies a {@code <<} key. SnakeYAML's own merging never ends if a mapping merges itself. */
  private static void merge(ObjectNode object, Mark at) {
    JsonNode sources = object.path("<<");
    object.remove("<<");
    for (JsonNode source : sources.isArray() ? sources : Json.array().add(sources)) {
      if (!source.isObject()) {
        throw invalid(at, "<< takes a mapping or a list of mappings");
      }
      source.properties().forEach(field -> object.putIfAbsent(field.getKey(), field.getValue()));
    }
  }

  private JsonNode array(SequenceNode node, int depth) {
    ArrayNode array = Json.array();
    node.getValue().forEach(element -> array.add(convert(element, depth)));
    return array;
  }

  private JsonNode scalar(Node node) {
    String text = text(node);
    if (node.getTag().equals(Tag.STR) || node.getTag().equals(Tag.TIMESTAMP)) {
      return JsonNodeFactory.instance.textNode(text);
    }
    if (!TYPED.contains(node.getTag()) || text.length() > MAX_NUMBER_LENGTH) {
      throw noJsonForm(node, text);
    }
    Object value;
    try {
      value = constructObject(node);
    } catch (NumberFormatException | IndexOutOfBoundsException mistagged) {
      throw noJsonForm(node, text);
    }
    if (value == null
        ? !node.getTag().equals(Tag.NULL)
        : value instanceof Double number && !Double.isFinite(number)) {
      throw noJsonForm(node, text);
    }
    return Json.parse(String.valueOf(value));
  }

  private static FormatException noJsonForm(Node node, String text) {
    return invalid(
        node.getStartMark(),
        "expected a string, a finite number, a boolean or null, got "
            + FormatException.quote(text));
  }

  private String text(Node node) {
    if (!(node instanceof ScalarNode scalar) || !Json.isUnicode(scalar.getValue())) {
      throw invalid(node.getStartMark(), "expected Unicode text");
    }
    spend(node, scalar.getValue().length());
    return scalar.getValue();
  }

  private void spend(Node node, int characters) {
    size += characters;
    if (size > MAX_SIZE) {
      throw invalid(node.getStartMark(), "aliases expand to more than " + Sizes.format(MAX_SIZE));
    }
  }

  private static int inside(Node node, int depth) {
    if (depth > Json.MAX_DEPTH) {
      throw invalid(node.getStartMark(), "nested deeper than " + Json.MAX_DEPTH + " levels");
    }
    return depth + 1;
  }

  private static FormatException invalid(Mark at, String problem) {
    return Json.invalid("YAML", at.getLine() + 1, at.getColumn() + 1, problem);
  }
}
