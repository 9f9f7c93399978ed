package dev.daybook.replay.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;

/**
 * A stretch in which a node, a queue or the backend was out of service.
 *
 * @param subject a queue's name; empty for nodes and for the backend
 * @param from EPOCH if it began before the history that was read
 * @param to NEVER while it lasts
 */
record Outage(String kind, String subject, String reason, Timestamp from, Timestamp to) {
  Outage(String kind, String subject, String reason, Timestamp from) {
    this(kind, subject, reason, from, Timestamp.NEVER);
  }

  Outage endingAt(Timestamp end) {
    return new Outage(kind, subject, reason, from, end);
  }

  boolean overlaps(Period period) {
    return !to.isBefore(period.from()) && !from.isAfter(period.to());
  }

  ObjectNode toJson(Period period) {
    return Json.object()
        .put("kind", kind)
        .put("subject", subject)
        .put("reason", reason)
        .put("from", from.equals(Timestamp.EPOCH) ? null : period.offsetOrNull(from))
        .put("to", period.offsetOrNull(to));
  }
}
