package dev.daybook.statemachine.state;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Json;
import org.jspecify.annotations.Nullable;

/** Whether a queue takes submissions and starts jobs: the events, if any, that say it does not. */
public record QueueStatus(
    ClusterEvent.@Nullable QueueChange stopped, ClusterEvent.@Nullable QueueChange disabled) {
  /** The reason of a stop that the next start undoes, as Flux asks for when it shuts down. */
  public static final String UNTIL_RESTART = "until the next restart";

  static final QueueStatus OPEN = new QueueStatus(null, null);

  QueueStatus after(ClusterEvent.QueueChange change) {
    return switch (change.type()) {
      case QUEUE_START -> new QueueStatus(null, disabled);
      case QUEUE_STOP -> new QueueStatus(change, disabled);
      case QUEUE_ENABLE -> new QueueStatus(stopped, null);
      case QUEUE_DISABLE -> new QueueStatus(stopped, change);
      default -> throw new IllegalArgumentException(change.eventName() + " is not about a queue");
    };
  }

  public boolean isStarted() {
    return stopped == null;
  }

  public boolean isStoppedUntilRestart() {
    return stopped != null && stopped.reason().endsWith(UNTIL_RESTART);
  }

  /** The status in the form of RFC 33. */
  public ObjectNode toJson() {
    ObjectNode json = Json.object().put("enable", disabled == null).put("start", stopped == null);
    if (disabled != null) {
      json.put("disable_reason", disabled.reason());
    }
    if (stopped != null && !stopped.reason().isEmpty()) {
      json.put("stop_reason", stopped.reason());
    }
    return json;
  }
}
