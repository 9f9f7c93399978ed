package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.util.List;

/** An eventlog as job-info sends it: JSON lines inside a string. */
final class Events {
  private Events() {}

  static List<JsonNode> parse(String lines) {
    return lines.lines().map(Json::parse).toList();
  }
}
