package dev.daybook.replay.why;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Keeps the events that changed nodes, as a fold goes by. */
public final class NodeEvents implements Observer {
  public record Change(Timestamp time, ClusterEvent.NodeChange event, Duration clockOffset) {
    public ObjectNode toJson() {
      return EventJson.of(time.plus(clockOffset), event);
    }
  }

  private final List<Change> changes = new ArrayList<>();
  private State state = new State();

  @Override
  public void begin(State start) {
    state = start;
  }

  @Override
  public void onCluster(ClusterEvent event) {
    if (event instanceof ClusterEvent.NodeChange change) {
      changes.add(new Change(state.time(), change, state.clockOffset()));
    }
  }

  /** In the order in which they happened. */
  public List<Change> changes() {
    return Collections.unmodifiableList(changes);
  }
}
