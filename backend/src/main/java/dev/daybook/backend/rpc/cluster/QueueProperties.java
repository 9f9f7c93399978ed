package dev.daybook.backend.rpc.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Flux's clients find a queue's nodes only by the properties that it requires. To them, a queue
 * that is defined by its hosts requires a property that just those hosts have. Immutable.
 */
final class QueueProperties {
  private record Property(String name, IdSet ranks) {}

  private final Map<String, Property> byQueue = new TreeMap<>();

  QueueProperties(Config config) {
    List<String> byHosts =
        Json.parse(config.json())
            .path("queues")
            .propertyStream()
            .filter(queue -> !queue.getValue().path("hosts").asText("all").equals("all"))
            .map(Map.Entry::getKey)
            .toList();
    if (!byHosts.isEmpty()) {
      ResourceGraph nodes = new ResourceGraph(config.inventory(), Map.of());
      byHosts.forEach(queue -> byQueue.put(queue, property(config.queue(queue), nodes)));
    }
  }

  /** The clients hide a property that is named after a queue, so that name is best if free. */
  private static Property property(QueueConfig queue, ResourceGraph nodes) {
    boolean taken = nodes.properties().contains(queue.name());
    return new Property(
        taken ? "queue:" + queue.name() : queue.name(), queue.nodes().select(nodes));
  }

  void addToConfiguration(JsonNode configuration) {
    byQueue.forEach(
        (queue, property) ->
            configuration
                .withObjectProperty("queues")
                .withObjectProperty(queue)
                .putArray("requires")
                .add(property.name()));
  }

  /** Adds to each member of a report that is an R, and returns the report. */
  JsonNode addToReport(JsonNode report) {
    if (!byQueue.isEmpty()) {
      report.findValues("execution").forEach(this::addToExecution);
    }
    return report;
  }

  private void addToExecution(JsonNode execution) {
    IdSet present =
        execution
            .path("R_lite")
            .valueStream()
            .map(entry -> IdSet.parse(entry.path("rank").asText()))
            .reduce(IdSet.EMPTY, IdSet::union);
    for (Property property : byQueue.values()) {
      IdSet holders = property.ranks().intersect(present);
      if (!holders.isEmpty()) {
        execution.withObjectProperty("properties").put(property.name(), holders.toString());
      }
    }
  }
}
