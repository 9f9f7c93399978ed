package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.Optional;

/** An eventlog as job-info sends it: JSON lines inside a string. */
final class EventlogLines {
  private EventlogLines() {}

  static List<JsonNode> parse(String lines) {
    return lines.lines().map(Json::parse).toList();
  }

  /** The job that took this one's place, if the event says so. Both their eventlogs have it. */
  static Optional<JobId> replacement(JobId id, JsonNode event) {
    return event.path("name").asText().equals("requeue")
            && JobIds.read(event.at("/context/from")).equals(id)
        ? Optional.of(JobIds.read(event.at("/context/to")))
        : Optional.empty();
  }
}
