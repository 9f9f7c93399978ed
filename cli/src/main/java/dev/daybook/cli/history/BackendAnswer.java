package dev.daybook.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.cli.command.Invocation;
import java.util.ArrayList;
import java.util.List;

/** What a backend has read from its journal for a caller who cannot. */
record BackendAnswer(JsonNode head, List<JsonNode> items) {
  /** Its warnings about the journal are passed on. */
  static BackendAnswer of(String topic, JsonNode request, Invocation invocation) {
    List<JsonNode> responses = new ArrayList<>();
    invocation.client().stream(topic, request, responses::add);
    JsonNode head = responses.remove(0);
    head.path("warnings").forEach(warning -> invocation.terminal().warnOfSource(warning.asText()));
    return new BackendAnswer(head, responses);
  }
}
