package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Json;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads which jobs a request asks for, as a constraint of RFC 43. */
final class ListConstraint {
  /** Each may expand to a million names. */
  private static final int MAX_HOSTLISTS = 4;

  private ListConstraint() {}

  static JsonNode of(Fields request, Config config) {
    JsonNode constraint =
        request.has("constraint") ? request.node().path("constraint") : ofOlderClient(request);
    if (constraint.findValues("hostlist").size() > MAX_HOSTLISTS) {
      throw request.expected("constraint", "at most " + MAX_HOSTLISTS + " hostlist terms");
    }
    constraint.findValues("queue").forEach(names -> addVirtualQueues(names, config));
    return constraint;
  }

  /** Before constraints, a request had a key for each of these, and a mask of 0 meant any. */
  private static JsonNode ofOlderClient(Fields request) {
    ObjectNode constraint = Json.object();
    ArrayNode terms = constraint.putArray("and");
    for (String key : List.of("userid", "name", "queue", "states", "results")) {
      boolean isMask = key.equals("states") || key.equals("results");
      if (request.has(key) && (!isMask || request.node().path(key).asInt() != 0)) {
        terms.addObject().putArray(key).add(request.node().path(key));
      }
    }
    return constraint;
  }

  /** A queue's name stands for its virtual queues too (RFC 33). */
  private static void addVirtualQueues(JsonNode names, Config config) {
    if (names instanceof ArrayNode list) {
      Set<String> parents = list.valueStream().map(JsonNode::asText).collect(Collectors.toSet());
      config.queues().values().stream()
          .filter(queue -> parents.contains(queue.parent()))
          .forEach(queue -> list.add(queue.name()));
    }
  }
}
