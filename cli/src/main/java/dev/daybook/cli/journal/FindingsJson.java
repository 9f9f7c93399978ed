package dev.daybook.cli.journal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.upkeep.Loss;
import dev.daybook.backend.upkeep.Problem;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.Locale;

/** Damage as JSON, the same from every command. */
final class FindingsJson {
  private FindingsJson() {}

  static ArrayNode problems(List<Problem> problems) {
    ArrayNode json = Json.array();
    for (Problem problem : problems) {
      json.addObject()
          .put("part", problem.part().name().toLowerCase(Locale.ROOT))
          .put("message", problem.description());
    }
    return json;
  }

  static ArrayNode losses(List<Loss> losses) {
    ArrayNode json = Json.array();
    losses.forEach(
        loss -> json.addObject().put("first_seq", loss.firstSeq()).put("last_seq", loss.lastSeq()));
    return json;
  }
}
