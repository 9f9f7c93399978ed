package dev.daybook.backend.cluster;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Router;
import dev.daybook.backend.service.Services;
import dev.daybook.scheduler.command.ChangeQueue;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.QueueStatus;

/** The queue topics of {@code job-manager} (RFC 33). */
record QueueService(Services services) {
  void addTo(Router router) {
    Router guests = router.openToGuests();
    guests.add("job-manager.queue-list", this::list);
    guests.add("job-manager.queue-status", this::status);
    router.add(
        "job-manager.queue-start",
        call -> change(call, "start", ClusterEventType.QUEUE_START, ClusterEventType.QUEUE_STOP));
    router.add(
        "job-manager.queue-enable",
        call ->
            change(call, "enable", ClusterEventType.QUEUE_ENABLE, ClusterEventType.QUEUE_DISABLE));
  }

  private void list(Call call) {
    ArrayNode names = Json.array();
    services.config().queueNames().stream().filter(name -> !name.isEmpty()).forEach(names::add);
    call.reply(Json.object().set("queues", names));
  }

  private void status(Call call) {
    String name = call.fields().text("name", "");
    call.reply(
        services
            .engine()
            .execute(context -> context.state().queue(context.admission().queueNamed(name).name())),
        QueueStatus::toJson);
  }

  private void change(Call call, String key, ClusterEventType on, ClusterEventType off) {
    Fields request = call.fields();
    if (!request.has(key)) {
      throw request.expected(key, "true or false");
    }
    ClusterEventType change = request.bool(key, true) ? on : off;
    String reason = request.text("reason", "");
    if (change == ClusterEventType.QUEUE_STOP && request.bool("nocheckpoint", false)) {
      reason = (reason.isEmpty() ? "" : reason + ", ") + QueueStatus.UNTIL_RESTART;
    }
    call.acknowledge(
        services
            .engine()
            .execute(new ChangeQueue(call.caller(), change, request.optionalText("name"), reason)));
  }
}
