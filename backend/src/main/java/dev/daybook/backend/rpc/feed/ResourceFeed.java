package dev.daybook.backend.rpc.feed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.query.ResourceReport;
import dev.daybook.statemachine.state.StateView;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The responses of {@code resource.journal}. The backlog is not history: it is the fewest events
 * that lead to the nodes as they are.
 *
 * @param started when this daemon started, by the wall clock
 */
record ResourceFeed(Timestamp started) {
  /** On the engine's thread, which only takes the report. */
  JournalFeed.Content cut(StateView state, long seq) {
    Inventory inventory = state.resources().inventory();
    double restart = started.seconds();
    return new JournalFeed.Content(
        seq,
        Stream.of(new ResourceReport(state))
            .flatMap(report -> backlog(inventory, report.toFluxStatus(), restart).stream())
            .map(Optional::of)
            .iterator(),
        ResourceFeed::live);
  }

  private static List<JsonNode> backlog(Inventory inventory, JsonNode status, double restart) {
    IdSet all = IdSet.of(inventory.hosts().stream().mapToInt(Inventory.Host::rank).toArray());
    List<JsonNode> responses = new ArrayList<>();
    responses.add(
        response(
            restart,
            "restart",
            Json.object()
                .put("ranks", all.toString())
                .put("online", "")
                .put("nodelist", nodelist(inventory, all))));
    responses.add(
        response(restart, "resource-define", Json.object().put("method", "configuration"))
            .set("R", status.path("R")));
    responses.add(response(restart, "online", Json.object().set("idset", status.path("online"))));
    status
        .path("drain")
        .forEachEntry(
            (ranks, drain) ->
                responses.add(
                    response(
                        drain.path("timestamp").asDouble(),
                        "drain",
                        drain(
                            ranks,
                            nodelist(inventory, IdSet.parse(ranks)),
                            drain.path("reason").asText(),
                            0))));
    responses.add(Json.object().set("events", Json.array()));
    return responses;
  }

  private static String nodelist(Inventory inventory, IdSet ranks) {
    return Hostlist.compress(
        ranks.stream().mapToObj(rank -> inventory.hosts().get(rank).name()).toList());
  }

  private static List<JsonNode> live(JournalEvent event) {
    if (!(event.entry().event() instanceof ClusterEvent.NodeChange change)) {
      return List.of();
    }
    double time = event.time().seconds();
    String ranks = change.ranks().toString();
    return List.of(
        switch (change.type()) {
          case UP, GROW -> response(time, "online", Json.object().put("idset", ranks));
          case DOWN, SHRINK -> response(time, "offline", Json.object().put("idset", ranks));
          default ->
              response(
                  time,
                  change.eventName(),
                  drain(ranks, change.nodelist(), change.reason(), change.overwrite()));
        });
  }

  private static ObjectNode drain(String ranks, String nodelist, String reason, int overwrite) {
    ObjectNode context = Json.object().put("idset", ranks).put("nodelist", nodelist);
    return (reason.isEmpty() ? context : context.put("reason", reason)).put("overwrite", overwrite);
  }

  private static ObjectNode response(double time, String name, ObjectNode context) {
    ObjectNode event = Json.object().put("timestamp", time).put("name", name);
    return Json.object().set("events", Json.array().add(event.<JsonNode>set("context", context)));
  }
}
