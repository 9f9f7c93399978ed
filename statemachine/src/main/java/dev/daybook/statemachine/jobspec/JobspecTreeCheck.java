package dev.daybook.statemachine.jobspec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import dev.daybook.statemachine.format.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What holds everywhere in a jobspec: it is not nested too deeply, and no string has a NUL, which
 * neither exec nor Flux's clients can take. The data of a file is exempt from the second.
 */
final class JobspecTreeCheck {
  /** Keys and indexes, which are spelled out only for an error. */
  private final List<Object> path = new ArrayList<>();

  private JobspecTreeCheck() {}

  static void check(JsonNode jobspec) {
    new JobspecTreeCheck().visit(jobspec);
  }

  private void visit(JsonNode node) {
    JsonNodeType type = node.getNodeType();
    if (type == JsonNodeType.STRING) {
      checkText(node.textValue());
    } else if (node.isContainerNode() && path.size() >= Submission.MAX_DEPTH) {
      throw error("nested deeper than " + Submission.MAX_DEPTH + " levels");
    } else if (type == JsonNodeType.ARRAY) {
      for (int i = 0; i < node.size(); i++) {
        visitChild(i, node.get(i));
      }
    } else if (type == JsonNodeType.OBJECT) {
      for (Map.Entry<String, JsonNode> field : node.properties()) {
        checkText(field.getKey());
        visitChild(field.getKey(), field.getValue());
      }
    }
  }

  private void visitChild(Object step, JsonNode child) {
    path.add(step);
    visit(child);
    path.remove(path.size() - 1);
  }

  private void checkText(String text) {
    if (text.indexOf('\0') >= 0 && !isFileData()) {
      throw error("a string cannot hold NUL");
    }
  }

  private boolean isFileData() {
    return path.size() == 5
        && path.subList(0, 3).equals(List.of("attributes", "system", "files"))
        && path.get(4).equals("data");
  }

  private FormatException error(String problem) {
    String place =
        path.stream()
            .map(step -> step instanceof Integer ? "[" + step + "]" : step.toString())
            .collect(Collectors.joining("."))
            .replace(".[", "[");
    return new FormatException(
        (place.length() > 80 ? place.substring(0, 80) + "..." : place) + ": " + problem);
  }
}
