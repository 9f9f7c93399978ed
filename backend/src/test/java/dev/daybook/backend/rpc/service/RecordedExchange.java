package dev.daybook.backend.rpc.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.daybook.statemachine.format.Json;
import dev.daybook.testing.ThisUser;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;

/** The messages between one stock command and flux-core 0.88. */
public record RecordedExchange(List<JsonNode> messages) {
  private static final Set<String> IDS_AND_TIMES = Set.of("id", "route", "timestamp", "starttime");

  public static RecordedExchange of(String name) {
    try (InputStream in =
        requireNonNull(RecordedExchange.class.getResourceAsStream(name + ".jsonl"))) {
      return new RecordedExchange(
          new String(in.readAllBytes(), UTF_8).lines().map(Json::parse).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<JsonNode> requests(String topic) {
    return select("request", topic);
  }

  List<JsonNode> responses(String topic) {
    return select("response", topic);
  }

  /** The payload of the first request. */
  public ObjectNode request(String topic) {
    return payload(requests(topic).get(0));
  }

  /** The payload of the first response. */
  ObjectNode response(String topic) {
    return payload(responses(topic).get(0));
  }

  static ObjectNode payload(JsonNode message) {
    return message.path("payload") instanceof ObjectNode body ? body.deepCopy() : Json.object();
  }

  private List<JsonNode> select(String type, String topic) {
    return messages.stream()
        .filter(message -> message.path("type").asText().equals(type))
        .filter(message -> message.path("topic").asText().equals(topic))
        .toList();
  }

  /**
   * A value with its ids and times masked, 0 the same as 0.0, and whoever runs the test as root.
   */
  static JsonNode comparable(JsonNode value) {
    if (value.isObject()) {
      ObjectNode copy = Json.object();
      value.forEachEntry(
          (key, member) ->
              copy.set(
                  key,
                  key.equals("userid") && member.asLong() == ThisUser.ID
                      ? DoubleNode.valueOf(0)
                      : IDS_AND_TIMES.contains(key)
                              || (key.equals("duration") && value.has("state"))
                          ? TextNode.valueOf(member.getNodeType().name())
                          : comparable(member)));
      return copy;
    }
    if (value.isArray()) {
      return Json.array().addAll(value.valueStream().map(RecordedExchange::comparable).toList());
    }
    return value.isNumber() ? DoubleNode.valueOf(value.asDouble()) : value;
  }
}
