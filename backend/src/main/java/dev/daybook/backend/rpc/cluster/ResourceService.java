package dev.daybook.backend.rpc.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.command.ChangeNodes;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.query.ResourceReport;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** {@code resource}, and our own topics for the changes that Flux learns of from its brokers. */
record ResourceService(Services services) {
  void addTo(Router router) {
    Router guests = router.openToGuests();
    guests.addCostly("resource.status", call -> fluxReport(call, ResourceReport::toFluxStatus));
    guests.addCostly(
        "resource.sched-status", call -> fluxReport(call, ResourceReport::toFluxSchedStatus));
    router.add("resource.drain", call -> change(call, ClusterEventType.DRAIN));
    router.add("resource.undrain", call -> change(call, ClusterEventType.UNDRAIN));
    guests.addCostly("daybook.resource-list", call -> report(call, ResourceReport::toJson));
    for (ClusterEventType change :
        List.of(
            ClusterEventType.UP,
            ClusterEventType.DOWN,
            ClusterEventType.SHRINK,
            ClusterEventType.GROW)) {
      router.add("daybook.resource-" + change.eventName(), call -> change(call, change));
    }
  }

  private void fluxReport(Call call, Function<ResourceReport, JsonNode> form) {
    report(
        call,
        form.andThen(report -> new QueueProperties(services.config()).addToReport(report))
            .andThen(ResourceService::withEmptyNodelists));
  }

  /** Flux writes the nodelist of an empty R as one empty hostlist. */
  private static JsonNode withEmptyNodelists(JsonNode report) {
    for (JsonNode set : report) {
      if (set.at("/execution/nodelist") instanceof ArrayNode hosts && hosts.isEmpty()) {
        hosts.add("");
      }
    }
    return report;
  }

  private void report(Call call, Function<ResourceReport, JsonNode> form) {
    call.replyWith(
        services.read(state -> new ResourceReport(state)).thenApplyAsync(form, services.queries()));
  }

  private void change(Call call, ClusterEventType change) {
    Fields request = call.fields();
    int overwrite =
        switch (request.text("mode", "")) {
          case "" -> 0;
          case "update", "force" -> 1;
          case "overwrite", "force-overwrite" -> 2;
          default -> throw request.expected("mode", "update or overwrite");
        };
    String reason = request.text("reason", "");
    call.acknowledge(
        services
            .engine()
            .execute(
                new ChangeNodes(
                    call.caller(), Map.of(change, request.text("targets")), reason, overwrite)));
  }
}
