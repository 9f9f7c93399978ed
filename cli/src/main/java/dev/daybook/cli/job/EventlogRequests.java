package dev.daybook.cli.job;

import dev.daybook.protocol.Client;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.JobId;
import java.util.function.Consumer;

/** Subscribes to a job's eventlogs. */
final class EventlogRequests {
  private static final int WAIT_CREATE = 1;
  private static final int MARK_PRESENT = 2;

  private EventlogRequests() {}

  static void watch(Client client, JobId id, String path, Consumer<Message> onResponse) {
    subscribe(client, id, path, 0, onResponse);
  }

  /**
   * For an eventlog that may not be there yet. Flux never answers if this comes just as it puts an
   * ended job's eventlogs away, so the caller must not wait for an answer past the job's end.
   */
  static void watchOnceCreated(Client client, JobId id, String path, Consumer<Message> onResponse) {
    subscribe(client, id, path, WAIT_CREATE, onResponse);
  }

  /** A response with no event follows the events that are there already. */
  static void watchMarkingPresent(
      Client client, JobId id, String path, Consumer<Message> onResponse) {
    subscribe(client, id, path, MARK_PRESENT, onResponse);
  }

  private static void subscribe(
      Client client, JobId id, String path, int flags, Consumer<Message> onResponse) {
    client.subscribe(
        "job-info.eventlog-watch",
        JobIds.request(id).put("path", path).put("flags", flags),
        onResponse);
  }
}
