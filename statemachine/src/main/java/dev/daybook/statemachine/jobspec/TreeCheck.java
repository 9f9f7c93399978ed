package dev.daybook.statemachine.jobspec;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What holds everywhere in a jobspec: it is not nested too deeply, and no string has a NUL, which
 * neither exec nor Flux's clients can take. The data of a file is exempt from the second.
 */
final class TreeCheck {
  private final List<String> path = new ArrayList<>();

  void check(JsonNode node) {
    if (node.isTextual()) {
      checkText(node.textValue());
    } else if (node.isContainerNode() && path.size() >= Submission.MAX_DEPTH) {
      throw error("nested deeper than " + Submission.MAX_DEPTH + " levels");
    } else if (node.isArray()) {
      for (int i = 0; i < node.size(); i++) {
        checkChild("[" + i + "]", node.get(i));
      }
    } else {
      for (Map.Entry<String, JsonNode> field : node.properties()) {
        checkText(field.getKey());
        checkChild(field.getKey(), field.getValue());
      }
    }
  }

  private void checkChild(String step, JsonNode child) {
    path.add(step);
    check(child);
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
    String place = String.join(".", path).replace(".[", "[");
    return new FormatException(
        (place.length() > 80 ? place.substring(0, 80) + "..." : place) + ": " + problem);
  }
}
