package dev.daybook.backend.attached.kvs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.QueueStatus;
import dev.daybook.statemachine.state.StateView;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/**
 * What Flux's own job manager keeps in the KVS beside its jobs. Daybook writes it too, so that a
 * site can go back with its queues as they were and no id given twice.
 *
 * @param json empty if there is none
 */
public record JobManagerCheckpoint(JsonNode json) {
  static final String KEY = "checkpoint.job-manager";

  /** Flux passes over this key, and drops it when it writes. */
  private static final String OURS = "daybook";

  public static JobManagerCheckpoint read(Kvs kvs) throws IOException {
    return new JobManagerCheckpoint(
        Broker.await("read Flux's KVS", kvs.lookup(KEY))
            .map(text -> Json.parse(text.trim()))
            .orElse(Json.object()));
  }

  /** The queues as a restart is to find them. */
  static ArrayNode queuesOf(StateView state) {
    ArrayNode queues = Json.array();
    for (String name : state.configuration().queues()) {
      QueueStatus status = state.queue(name);
      ObjectNode queue =
          (status.isStoppedUntilRestart() ? new QueueStatus(null, status.disabled()) : status)
              .toJson();
      queues.add(name.isEmpty() ? queue : queue.put("name", name));
    }
    return queues;
  }

  static String text(JobId lastId, ArrayNode queues) {
    ObjectNode json = Json.object().put("version", 1).put(OURS, true).set("queue", queues);
    return Json.text(json.set("max_jobid", lastId.toJson()));
  }

  public boolean exists() {
    return !json.isEmpty();
  }

  boolean isStocks() {
    return exists() && !json.has(OURS);
  }

  public JobId lastId() {
    return new JobId(json.path("max_jobid").asLong());
  }

  /** By name, which is empty for the anonymous queue. */
  Map<String, QueueStatus> queues(long owner) {
    Map<String, QueueStatus> queues = new TreeMap<>();
    for (JsonNode queue : json.path("queue")) {
      String name = queue.path("name").asText();
      // The first version had one reason, and no stop.
      String disableReason = queue.path("disable_reason").asText(queue.path("reason").asText());
      queues.put(
          name,
          new QueueStatus(
              queue.path("start").asBoolean(true)
                  ? null
                  : new ClusterEvent.QueueChange(
                      ClusterEventType.QUEUE_STOP, name, queue.path("stop_reason").asText(), owner),
              queue.path("enable").asBoolean(true)
                  ? null
                  : new ClusterEvent.QueueChange(
                      ClusterEventType.QUEUE_DISABLE, name, disableReason, owner)));
    }
    return queues;
  }
}
