package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.util.List;

/** {@code job-manager.history.get}, behind {@code flux job last}. */
record HistoryService(Services services) {
  void addTo(Router router) {
    router.openToGuests().addCostly("job-manager.history.get", this::history);
  }

  /** A slice of the caller's jobs, which are taken newest first. */
  private void history(Call call) {
    PythonSlice slice = call.fields().parse("slice", PythonSlice::parse);
    long userid = call.caller().userid();
    call.reply(
        services.scan(jobs -> slice.of(jobs.descending().filter(job -> job.userid() == userid))),
        HistoryService::toJson);
  }

  private static JsonNode toJson(List<Job> jobs) {
    ArrayNode ids = Json.array();
    jobs.forEach(job -> ids.add(job.id().toJson()));
    return Json.object().set("jobs", ids);
  }
}
