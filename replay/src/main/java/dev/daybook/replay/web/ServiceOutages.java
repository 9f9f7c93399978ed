package dev.daybook.replay.web;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.QueueStatus;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Keeps the stretches in which a queue was stopped or disabled, or the backend was not running. */
final class ServiceOutages implements Observer {
  private static final String BACKEND = "backend";

  private final Map<List<String>, Outage> open = new HashMap<>();
  private final List<Outage> closed = new ArrayList<>();
  private State state = new State();
  private boolean isShutDown;

  @Override
  public void begin(State start) {
    state = start;
    noteQueues(Timestamp.EPOCH);
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event instanceof ClusterEvent.Restart restart) {
      isShutDown = false;
      noteRestart(restart, state.time());
    } else if (event.type() == ClusterEventType.SHUTDOWN) {
      isShutDown = true;
    } else if (event instanceof ClusterEvent.QueueChange
        || event.type() == ClusterEventType.CONFIGURE) {
      noteQueues(state.time());
    }
  }

  void noteRestart(ClusterEvent.Restart restart, Timestamp time) {
    // The first start of all follows no outage.
    if (restart.downSince().isAfter(Timestamp.EPOCH) && !state.resources().nodes().isEmpty()) {
      closed.add(new Outage(BACKEND, "", "", restart.downSince(), time));
    }
  }

  /** Whether the last backend said that it was stopping. */
  boolean isShutDown() {
    return isShutDown;
  }

  Stream<ObjectNode> toJson(Period period) {
    return Stream.concat(closed.stream(), open.values().stream())
        .filter(outage -> outage.overlaps(period))
        .map(outage -> outage.toJson(period));
  }

  private void noteQueues(Timestamp time) {
    Map<List<String>, Outage> now = new HashMap<>();
    for (String queue : state.configuration().queues()) {
      QueueStatus status = state.queue(queue);
      if (status.stopped() != null) {
        now.put(
            List.of("stopped", queue),
            new Outage("stopped", queue, status.stopped().reason(), time));
      }
      if (status.disabled() != null) {
        now.put(
            List.of("disabled", queue),
            new Outage("disabled", queue, status.disabled().reason(), time));
      }
    }
    for (List<String> key : List.copyOf(open.keySet())) {
      if (!now.containsKey(key)) {
        closed.add(requireNonNull(open.remove(key)).endingAt(time));
      }
    }
    now.forEach(open::putIfAbsent);
  }
}
