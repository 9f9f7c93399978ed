package dev.daybook.backend.rpc.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.command.Reserve;
import dev.daybook.scheduler.command.Unreserve;
import dev.daybook.statemachine.event.ClusterEvent.Reservation;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.StateView;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/** Maintenance windows. Their times travel as epoch seconds on the wall clock. */
record ReservationService(Services services) {

  private record Listing(List<Reservation> windows, Duration clockOffset) {
    static Listing of(StateView state) {
      return new Listing(List.copyOf(state.reservations().values()), state.clockOffset());
    }

    JsonNode toJson() {
      ArrayNode list = Json.array();
      windows.stream()
          .sorted(Comparator.comparing(Reservation::start).thenComparing(Reservation::name))
          .forEach(window -> list.add(describe(window)));
      return Json.object().set("reservations", list);
    }

    private JsonNode describe(Reservation window) {
      ObjectNode json =
          Json.object()
              .put("name", window.name())
              .put("nodelist", window.nodelist())
              .put("start", window.start().plus(clockOffset).seconds())
              .put("end", window.end().plus(clockOffset).seconds());
      window.users().forEach(json.putArray("users")::add);
      return json.put("reason", window.reason());
    }
  }

  void addTo(Router router) {
    router.add("daybook.reservation-add", this::add);
    router.openToGuests().addCostly("daybook.reservation-list", this::list);
    router.add("daybook.reservation-delete", this::delete);
  }

  private void add(Call call) {
    Fields request = call.fields();
    String given = request.optionalText("name");
    String targets = request.text("targets");
    Timestamp start = Timestamp.ofSeconds(request.number("start", 0));
    Timestamp end = Timestamp.ofSeconds(request.number("end"));
    List<Long> users = users(request);
    String reason = request.text("reason", "");
    call.reply(
        services
            .engine()
            .execute(new Reserve(call.caller(), given, targets, start, end, users, reason)),
        ReservationService::describe);
  }

  private static JsonNode describe(Reserve.Added added) {
    ObjectNode json = Json.object().put("name", added.name());
    json.putArray("jobs").addAll(added.inTheWay().stream().map(JobId::toJson).toList());
    return json;
  }

  private void list(Call call) {
    call.reply(services.read(Listing::of), Listing::toJson);
  }

  private void delete(Call call) {
    call.acknowledge(
        services.engine().execute(new Unreserve(call.caller(), call.fields().text("name"))));
  }

  private static List<Long> users(Fields request) {
    JsonNode users = request.node().path("users");
    if (request.has("users")
        && !(users.isArray() && users.valueStream().allMatch(ReservationService::isUserid))) {
      throw request.expected("users", "a list of user ids");
    }
    return users.valueStream().map(JsonNode::asLong).distinct().toList();
  }

  private static boolean isUserid(JsonNode id) {
    return id.isIntegralNumber()
        && id.canConvertToLong()
        && id.asLong() >= 0
        && id.asLong() < Message.USERID_UNKNOWN;
  }
}
