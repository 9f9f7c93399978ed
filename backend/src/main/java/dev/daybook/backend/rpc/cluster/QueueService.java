package dev.daybook.backend.rpc.cluster;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.command.ChangeQueue;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.QueueStatus;
import dev.daybook.statemachine.state.StateView;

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
            .ask(
                view ->
                    statusOf(view.queues().queueNamed(name).name(), view.config(), view.state())),
        status -> status);
  }

  static ObjectNode statusOf(String queue, Config config, StateView state) {
    ObjectNode status = state.queue(queue).toJson();
    String parent = config.queue(queue).parent();
    if (parent == null) {
      return status;
    }
    if (state.queue(queue).isStarted() && !state.queue(parent).isStarted()) {
      status
          .put("start", false)
          .put("blocked", "parent")
          .put("stop_reason", "parent queue '" + parent + "' is stopped");
    }
    return status.put("parent", parent);
  }

  private void change(Call call, String key, ClusterEventType on, ClusterEventType off) {
    Fields request = call.fields();
    if (!request.has(key)) {
      throw request.expected(key, "true or false");
    }
    ClusterEventType change = request.bool(key, true) ? on : off;
    if (!request.has("name")
        && !request.bool("all", false)
        && !services.config().queues().containsKey("")) {
      throw Rejection.invalid("name a queue. Use --all to apply this command to all queues");
    }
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
