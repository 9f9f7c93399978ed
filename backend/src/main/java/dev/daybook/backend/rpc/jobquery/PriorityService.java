package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.config.PriorityConfig;
import dev.daybook.scheduler.priority.ShareTree.Standing;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.util.Locale;
import java.util.Objects;

/** {@code daybook.priority} and {@code daybook.shares}: what a job's priority is made of. */
record PriorityService(Services services) {
  void addTo(Router router) {
    Router guests = router.openToGuests();
    guests.add("daybook.priority", this::priority);
    guests.addCostly("daybook.shares", this::shares);
  }

  private void priority(Call call) {
    JobId id = JobId.fromJson(call.fields(), "id");
    call.replyWith(
        services
            .engine()
            .ask(view -> explain(view, services.findFor(call.caller(), view.state(), id))));
  }

  /** Factors are as of now, so they say nothing of a job that has left the queue. */
  private JsonNode explain(EngineView view, Job job) {
    ObjectNode json = Json.object().set("id", job.id().toJson());
    json.put("type", type()).put("urgency", job.urgency());
    job.priority().ifPresent(priority -> json.put("priority", priority));
    PriorityConfig config = services.config().priority();
    if (config.type() == PriorityConfig.Type.MULTIFACTOR && job.state().isPending()) {
      ObjectNode factors = json.putObject("factors");
      config
          .weights()
          .forEach(
              (factor, weight) -> {
                double value = view.factor(factor, job);
                factors
                    .putObject(factor.label())
                    .put("value", value)
                    .put("weight", weight)
                    .put("product", value * weight);
              });
    }
    return json;
  }

  private void shares(Call call) {
    call.reply(
        services.engine().ask(view -> view.standings()),
        standings -> {
          ObjectNode json = Json.object().put("type", type());
          standings.stream()
              .filter(
                  standing ->
                      services.showsAllTo(call.caller())
                          || Objects.equals(standing.userid(), call.caller().userid()))
              .map(PriorityService::describe)
              .forEach(json.putArray("standings")::add);
          return json;
        });
  }

  private static JsonNode describe(Standing standing) {
    ObjectNode json = Json.object();
    if (!standing.bank().isEmpty()) {
      json.put("bank", standing.bank());
    }
    if (standing.userid() != null) {
      json.put("userid", standing.userid());
    }
    return json.put("depth", standing.depth())
        .put("shares", standing.shares())
        .put("share", standing.share())
        .put("core_seconds", standing.coreSeconds())
        .put("usage", standing.usage())
        .put("effective_usage", standing.effectiveUsage())
        .put("factor", standing.factor());
  }

  private String type() {
    return services.config().priority().type().name().toLowerCase(Locale.ROOT);
  }
}
