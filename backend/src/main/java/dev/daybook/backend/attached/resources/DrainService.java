package dev.daybook.backend.attached.resources;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.protocol.Errno;
import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import java.util.List;

/** The topics by which {@code daybook resource} changes nodes, which are Flux's to change. */
record DrainService(Broker broker, EngineThread engine) {
  void addTo(Router router) {
    for (String topic : List.of("resource.drain", "resource.undrain")) {
      router.add(topic, call -> pass(topic, call));
    }
    for (String change : List.of("up", "down", "shrink", "grow")) {
      router.add(
          "daybook.resource-" + change,
          call -> {
            throw new RpcException(
                Errno.ENOSYS,
                "resource "
                    + change
                    + ": attached to Flux, a node comes and goes with its broker;"
                    + " use resource drain or undrain");
          });
    }
  }

  /** The targets go as ranks, since Flux knows neither "all" nor our names for shared hosts. */
  private void pass(String topic, Call call) {

    Fields request = call.fields();
    String targets = request.text("targets");
    String reason = RankAvailability.reason(request);
    String mode = request.text("mode", "");
    call.acknowledge(
        engine
            .ask(view -> ChangeNodes.resolve(view.state().resources(), targets))
            .thenCompose(ranks -> broker.call(topic, request(ranks, reason, mode)))

            // Flux tells its journal just after the caller. These two wait until that is in ours.
            .thenCompose(done -> broker.call("resource.status", Json.object()))
            .thenCompose(status -> engine.durable()));
  }

  /** Flux takes an empty reason for a reason, which would then stand in the way of a real one. */
  static ObjectNode request(IdSet ranks, String reason, String mode) {
    ObjectNode request = Json.object().put("targets", ranks.toString());
    if (!reason.isEmpty()) {
      request.put("reason", reason);
    }
    return mode.isEmpty() ? request : request.put("mode", mode);
  }
}
