package dev.daybook.cli.journal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.repair.Damage;
import dev.daybook.backend.repair.LostRecords;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.Locale;

/** Damage as JSON, the same from every command. */
final class FindingsJson {
  private FindingsJson() {}

  static ArrayNode problems(List<Damage> problems) {
    ArrayNode json = Json.array();
    for (Damage problem : problems) {
      json.addObject()
          .put("part", problem.part().name().toLowerCase(Locale.ROOT))
          .put("message", problem.description());
    }
    return json;
  }

  static ArrayNode losses(List<LostRecords> losses) {
    ArrayNode json = Json.array();
    losses.forEach(
        loss -> json.addObject().put("first_seq", loss.firstSeq()).put("last_seq", loss.lastSeq()));
    return json;
  }
}
