package dev.daybook.replay.why;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;

/** A stretch of a job's wait that has one reason. */
public record Interval(Timestamp from, Timestamp to, Reason reason) {
  ObjectNode toJson(Duration clockOffset) {
    ObjectNode json =
        Json.object()
            .put("from", from.plus(clockOffset).seconds())
            .put("to", to.plus(clockOffset).seconds())
            .put("cause", reason.cause().label())
            .put("detail", reason.describe());
    if (!reason.jobs().isEmpty()) {
      json.putArray("jobs").addAll(reason.jobs().stream().map(JobId::toJson).toList());
    }
    return reason.nodes().isEmpty() ? json : json.put("nodes", reason.nodes());
  }
}
