package dev.daybook.replay.tail;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.EventJson;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;

/**
 * One event of the stream, with its times by the wall clock. A job's environment is never in it.
 */
public record JournalEvent(Cursor cursor, Timestamp time, Entry entry) {
  public ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("cursor", cursor.toString())
            .put("seq", cursor.seq())
            .put("timestamp", time.seconds());
    if (entry instanceof Entry.OfJob ofJob) {
      json.set("id", ofJob.id().toJson());
      return describe(json, ofJob.event());
    }
    ClusterEvent event = ((Entry.OfCluster) entry).event();
    return json.put("name", event.eventName()).set("context", EventJson.context(event));
  }

  /** As in Flux's journal, the jobspec comes with {@code submit} and R with {@code alloc}. */
  private static ObjectNode describe(ObjectNode json, JobEvent event) {
    json.put("name", event.eventName()).set("context", EventJson.context(event));
    return switch (event.type()) {
      case SUBMIT -> json.set("jobspec", ((JobEvent.Submit) event).jobspecJson());
      case ALLOC -> json.set("R", ((JobEvent.Alloc) event).resources().toJson());
      case PRIORITY, ESTIMATE, DISPATCH, VOLATILE_MEMO -> json.put("volatile", true);
      default -> json;
    };
  }
}
