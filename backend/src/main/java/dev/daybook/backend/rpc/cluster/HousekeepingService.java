package dev.daybook.backend.rpc.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.command.SignalHousekeeping;
import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.config.ScriptConfig;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.Housekeeping;
import dev.daybook.statemachine.state.StateView;

/** The topic and the statistics that {@code flux housekeeping} uses. */
public record HousekeepingService(Services services) {
  private static final int MAX_SIGNAL = 64;
  private static final JobId ANY = new JobId(-1);

  void addTo(Router router) {
    router.add("job-manager.housekeeping-kill", this::kill);
  }

  private void kill(Call call) {
    Fields request = call.fields();
    JobId job = request.has("jobid") ? JobId.fromJson(request, "jobid") : ANY;
    call.acknowledge(
        services
            .engine()
            .execute(
                new SignalHousekeeping(
                    call.caller(),
                    job.equals(ANY) ? null : job,
                    request.has("ranks") ? request.parse("ranks", IdSet::parse) : null,
                    (int) request.integer("signum", 1, MAX_SIGNAL))));
  }

  /** The housekeeping part of {@code job-manager.stats-get}, where Flux's commands look for it. */
  public static ObjectNode stats(StateView state, DispatchConfig config) {
    ObjectNode stats = Json.object();
    ObjectNode running = stats.putObject("running");
    for (Housekeeping housekeeping : state.housekeeping().values()) {
      running
          .putObject(housekeeping.job().f58Plain())
          .put("t_start", housekeeping.started().plus(state.clockOffset()).seconds())
          .put("pending", housekeeping.running().toString())
          .put("allocated", housekeeping.held().toString());
    }
    ScriptConfig script = config.housekeeping();
    stats
        .putObject("config")
        .put(
            "release-after",
            config.releaseAfter() == null ? -1 : Fsd.seconds(config.releaseAfter()))
        .put("command", script == null ? "" : String.join(" ", script.command()));
    return stats;
  }
}
