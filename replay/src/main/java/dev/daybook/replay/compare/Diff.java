package dev.daybook.replay.compare;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.rebuild.History;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeStatus;
import dev.daybook.statemachine.state.QueueStatus;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What differs between two instants: one JSON object for each job, node, queue and reservation. */
public final class Diff {
  private final List<ObjectNode> changes = new ArrayList<>();

  private Diff() {}

  /**
   * A job's side is its state, or its result once it has one. A side that did not exist is left
   * out.
   */
  public static List<ObjectNode> between(History.Scene earlier, History.Scene later)
      throws IOException {
    Diff diff = new Diff();
    State before = earlier.state();
    State after = later.state();
    diff.compare("node", nodes(before), nodes(after));
    diff.compare("queue", queues(before), queues(after));
    diff.compare("reservation", reservations(before), reservations(after));
    // A job that had ended by the first instant cannot have changed.
    for (Job job :
        later.select(
            each ->
                !Objects.requireNonNullElse(each.entered(JobState.INACTIVE), Timestamp.NEVER)
                    .isBefore(before.time()))) {
      Job was = before.jobs().find(job.id());
      boolean purgedBy =
          was == null
              && !job.submitted().isAfter(before.time())
              && job.id().compareTo(before.lastId()) <= 0;
      ObjectNode change =
          purgedBy
              ? null
              : diff.add("job", job.name(), was == null ? null : describe(was), describe(job));
      if (change != null) {
        change.set("id", job.id().toJson());
        if (job.imported() != null) {
          change.put("source_id", job.imported().sourceId());
        }
      }
    }
    return diff.changes;
  }

  private void compare(String kind, Map<String, String> before, Map<String, String> after) {
    Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .forEach(name -> add(kind, name, before.get(name), after.get(name)));
  }

  private @Nullable ObjectNode add(
      String kind, String name, @Nullable String from, @Nullable String to) {
    if (Objects.equals(from, to)) {
      return null;
    }
    ObjectNode change = Json.object().put("kind", kind).put("name", name);
    Optional.ofNullable(from).ifPresent(side -> change.put("from", side));
    Optional.ofNullable(to).ifPresent(side -> change.put("to", side));
    changes.add(change);
    return change;
  }

  private static String describe(Job job) {
    if (job.result() != null) {
      return job.result().name();
    }
    return job.state()
        + (job.isSuspended()
            ? " (suspended)"
            : job.state().isPending() && job.isHeld() ? " (held)" : "");
  }

  private static Map<String, String> nodes(State state) {
    Map<String, String> nodes = new LinkedHashMap<>();
    for (Node node : state.resources().nodes()) {
      NodeStatus.Mark mark = node.status().decisive();
      nodes.put(
          node.name(),
          node.state().label()
              + (mark == null || mark.reason().isEmpty() ? "" : " (" + mark.reason() + ")"));
    }
    return nodes;
  }

  private static Map<String, String> queues(State state) {
    Map<String, String> queues = new LinkedHashMap<>();
    for (String name : state.configuration().queues()) {
      QueueStatus status = state.queue(name);
      queues.put(
          name,
          (status.disabled() == null ? "enabled" : "disabled")
              + ", "
              + (status.isStarted() ? "started" : "stopped"));
    }
    return queues;
  }

  private static Map<String, String> reservations(State state) {
    Map<String, String> windows = new LinkedHashMap<>();
    state.reservations().forEach((name, window) -> windows.put(name, window.nodelist()));
    return windows;
  }
}
