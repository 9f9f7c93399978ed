package dev.daybook.backend.rpc.service;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What may differ between Flux's answers and ours. docs/flux.md lists each departure. */
final class Answers {
  private static final Set<String> TIMES =
      Set.of(
          "timestamp",
          "starttime",
          "t_submit",
          "t_depend",
          "t_priority",
          "t_sched",
          "t_run",
          "t_cleanup",
          "t_inactive",
          "route",
          "max_jobid");

  /** Keys whose text is JSON, or lines of it. */
  private static final Set<String> ENCODED =
      Set.of("event", "eventlog", "guest.exec.eventlog", "jobspec", "R");

  private Answers() {}

  /** A response as one value. The words of a refusal are our own, and so are left out. */
  static JsonNode of(int errnum, JsonNode payload) {
    return errnum != 0
        ? Json.object().put("errnum", errnum)
        : payload.isObject() ? decoded(payload) : Json.object();
  }

  static JsonNode of(Message response) {
    return of(response.errnum(), response.errnum() == 0 ? response.json() : Json.object());
  }

  private static JsonNode decoded(JsonNode payload) {
    ObjectNode copy = payload.deepCopy();
    for (String key : ENCODED) {
      if (payload.path(key).isTextual()) {
        List<JsonNode> lines = payload.path(key).asText().lines().map(Json::parse).toList();
        copy.set(key, key.endsWith("eventlog") ? Json.array().addAll(lines) : lines.get(0));
      }
    }
    if (payload.has("J")) {
      copy.set("J", Json.parse(JobspecEnvelope.open(payload.path("J").asText()).jobspec()));
    }
    return copy;
  }

  /** Flux's answers, changed where Daybook means to answer otherwise. */
  static List<JsonNode> withDepartures(List<JsonNode> answers) {
    return answers.stream().map(Answers::withDepartures).toList();
  }

  private static JsonNode withDepartures(JsonNode recorded) {
    ObjectNode answer = recorded.deepCopy();
    if (answer.path("journal") instanceof ObjectNode journal) {
      // One of Flux's listeners is its job-list.
      journal.put("listeners", journal.path("listeners").asInt() - 1);
    }
    answer.findParents("pid").forEach(taskExit -> ((ObjectNode) taskExit).remove("pid"));
    if (answer.at("/events/0/name").asText().equals("online")) {
      // Our backlog has the nodes as they are, and Flux's how they came to be so.
      answer.withObject("/events/0/context").put("idset", "0-3");
      answer.set("events", Json.array().add(answer.at("/events/0")));
    }
    return answer;
  }

  /**
   * Either side's answers, without times, the choice of nodes and cores, or the order among tasks'
   * streams.
   */
  static List<JsonNode> comparable(JsonNode request, List<JsonNode> answers) {
    String topic = request.path("topic").asText();
    List<JsonNode> masked =
        answers.stream()
            .flatMap(answer -> topic.equals("job-list.list") ? jobByJob(answer) : Stream.of(answer))
            .map(answer -> masked(answer, topic.startsWith("job-")))
            .collect(Collectors.toCollection(ArrayList::new));
    if (topic.equals("state-machine.get")
        || request.at("/payload/name").asText().equals("broker.starttime")) {
      masked.forEach(answer -> ((ObjectNode) answer).remove(List.of("duration", "value")));
    }
    if (request.at("/payload/path").asText().equals("guest.output")) {
      masked.sort(
          Comparator.comparing(
              answer ->
                  answer.has("errnum")
                      ? "~"
                      : answer.at("/event/context/rank").asText()
                          + answer.at("/event/context/stream").asText()));
    }
    return masked;
  }

  /**
   * Flux's scheduler spreads jobs and ours packs them, so only how many nodes and cores must agree.
   */
  private static JsonNode withoutPlacement(String key, JsonNode value) {
    String text = value.asText();
    return switch (key) {
      case "resource_summary" ->
          TextNode.valueOf(
              Pattern.compile("\\[[-\\d,]+]|\\d+")
                  .matcher(text)
                  .replaceAll(ids -> "*" + IdSet.parse(ids.group()).size()));
      case "nodelist" ->
          value.isTextual() ? TextNode.valueOf(Hostlist.expand(text).size() + " hosts") : value;
      case "ranks" ->
          text.equals("all") ? value : TextNode.valueOf(IdSet.parse(text).size() + " ranks");
      case "leader-rank" -> TextNode.valueOf(value.getNodeType().name());
      default -> value;
    };
  }

  private static JsonNode masked(JsonNode value, boolean ofJob) {
    if (value.isObject()) {
      ObjectNode copy = Json.object();
      new TreeSet<>(value.propertyStream().map(Map.Entry::getKey).toList())
          .forEach(
              key -> {
                JsonNode member = value.get(key);
                boolean varies =
                    TIMES.contains(key)
                        || (key.equals("rank") && value.has("wait_status") && !value.has("localid"))
                        // Each scheduler posts events of its own.
                        || (key.equals("events") && value.has("listeners"))
                        || (key.equals("expiration") && member.asDouble() != 0);
                JsonNode kept = ofJob ? withoutPlacement(key, member) : member;
                copy.set(
                    key,
                    varies
                        ? TextNode.valueOf(
                            !TIMES.contains(key) || member.asDouble(1) > 0
                                ? member.getNodeType().name()
                                : "never")
                        : masked(kept, ofJob));
              });
      return copy;
    }
    if (value.isArray()) {
      return Json.array().addAll(value.valueStream().map(item -> masked(item, ofJob)).toList());
    }
    if (value.isTextual()) {
      // Flux was recorded in an ASCII locale, where its ids begin with a plain f.
      return TextNode.valueOf(value.asText().replace('ƒ', 'f'));
    }
    return value.isFloatingPointNumber() && value.canConvertToExactIntegral()
        ? Json.parse(Long.toString(value.asLong()))
        : value;
  }

  /** A response may have any number of a listing's jobs. */
  private static Stream<JsonNode> jobByJob(JsonNode answer) {
    ObjectNode rest = answer.deepCopy();
    rest.remove("jobs");
    return Stream.concat(
        Stream.of(rest).filter(json -> !json.isEmpty()), answer.path("jobs").valueStream());
  }
}
