package dev.daybook.backend.rpc.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.engine.SystemClock;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Pulse;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.NodeNames;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.query.ResourceReport;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import java.util.Set;

/** What Flux's clients ask of a broker. The daemon answers as rank 0, for every node. */
record BrokerService(Services services, Timestamp started) {
  /** Lets a client cache an attribute. */
  private static final int IMMUTABLE = 1;

  void addTo(Router router) {
    Router guests = router.openToGuests();
    guests.addCostly("attr.get", this::attribute);
    guests.addCostly("config.get", call -> call.reply(configuration()));
    guests.add("state-machine.get", this::state);
    guests.addCostly("groups.get", this::group);
    router.addCostly("kvs.lookup", this::lookUp);
    Set<String> names = router.services();
    Pulse.addTo(guests);
    names.addAll(List.of("broker", "job-ingest"));
    names.forEach(name -> guests.add(name + ".ping", BrokerService::ping));
  }

  private void attribute(Call call) {
    String name = call.fields().text("name");
    call.reply(
        services.engine().ask(view -> attribute(name, view)),
        value -> Json.object().put("value", value).put("flags", IMMUTABLE));
  }

  private String attribute(String name, EngineView view) {
    List<Inventory.Host> hosts = services.config().inventory().hosts();
    return switch (name) {
      case "rank", "instance-level" -> "0";
      case "version" -> "Daybook";
      case "size" -> Integer.toString(hosts.size());
      case "hostlist" ->
          Hostlist.compress(hosts.stream().map(host -> NodeNames.hostOf(host.name())).toList());
      case "security.owner" -> Long.toString(view.owner());
      case "broker.starttime" -> BigDecimal.valueOf(started.micros(), 6).toPlainString();
      case "local-uri" -> "local://" + services.dir().socket().toAbsolutePath();
      default ->
          throw new Rejection(
              Rejection.Kind.NOT_FOUND, "Daybook has no attribute " + FormatException.quote(name));
    };
  }

  /** An only queue is the default without being named, which Flux's clients do not know. */
  private JsonNode configuration() {
    Config config = services.config();
    JsonNode json = Json.parse(config.wholeJson());
    if (!config.defaultQueue().isEmpty()) {
      json.withObject("/policy/jobspec/defaults/system").put("queue", config.defaultQueue());
    }
    new QueueProperties(config).addToConfiguration(json);
    return json;
  }

  private void state(Call call) {
    double seconds = Math.max(0, Fsd.seconds(started.until(new SystemClock().wall())));
    call.reply(Json.object().put("state", "run").put("duration", seconds));
  }

  private void group(Call call) {
    String name = call.fields().text("name");
    if (call.isStreaming()) {
      throw new RpcException(Errno.ENOSYS, "Daybook does not stream groups; use resource.journal");
    }
    // In Flux, a group that nobody has joined is empty.
    call.reply(
        services
            .read(state -> new ResourceReport(state))
            .thenApplyAsync(ResourceReport::toFluxStatus, services.queries()),
        status ->
            Json.object()
                .put(
                    "members", name.equals("broker.online") ? status.path("online").asText() : ""));
  }

  /** There is no KVS, but {@code flux top} will not start without this one key. */
  private void lookUp(Call call) {
    Fields request = call.fields();
    if (!request.text("key").equals("resource.R") || request.node().path("flags").asInt() != 0) {
      throw new RpcException(Errno.ENOSYS, "Daybook has no KVS, and serves only resource.R");
    }
    call.reply(
        services
            .read(state -> new ResourceReport(state))
            .thenApplyAsync(ResourceReport::toFluxStatus, services.queries()),
        status -> Json.object().set("val", storedValue(status.path("R"))));
  }

  /** A value as RFC 11 wraps it. */
  private static JsonNode storedValue(JsonNode value) {
    return Json.object()
        .put("ver", 1)
        .put("type", "val")
        .put("data", Base64.getEncoder().encodeToString(Json.bytes(value)));
  }

  private static void ping(Call call) {
    ObjectNode echo = call.fields().node();
    int role = call.caller().isOwner() ? Message.ROLE_OWNER : Message.ROLE_USER;
    call.reply(
        echo.put("route", "daybook")
            .put("userid", call.caller().userid())
            .put("rolemask", role | Message.ROLE_LOCAL)
            .put("rank", 0));
  }
}
