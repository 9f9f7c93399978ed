package dev.daybook.backend.rpc.jobcontrol;

import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.command.Command;
import dev.daybook.scheduler.command.Purge;
import dev.daybook.scheduler.command.PurgeOne;
import dev.daybook.scheduler.config.PurgeLimits;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;

/** The topics of {@code job-manager} that {@code flux job purge} uses. */
record PurgeService(Services services) {
  private static final int NO_LIMIT = -1;
  private static final int MAX_BATCH_OF_FLUX = 100;

  void addTo(Router router) {
    router.add("job-manager.purge", this::purge);
    router.add("job-manager.purge-id", this::purgeOne);
  }

  private void purge(Call call) {
    Fields request = call.fields();
    long count = request.integer("num_limit", Integer.MIN_VALUE, Integer.MAX_VALUE, NO_LIMIT);
    if (count < NO_LIMIT) {
      throw request.error("num_limit", "a num limit must be >= 0, or -1 for none");
    }
    double age = request.number("age_limit", NO_LIMIT);
    if (age < 0 && age != NO_LIMIT) {
      throw request.error("age_limit", "an age limit must be >= 0, or -1 for none");
    }
    PurgeLimits limits =
        new PurgeLimits(
            count == NO_LIMIT ? Integer.MAX_VALUE : count,
            age == NO_LIMIT ? null : Fsd.ofSeconds(age));
    int batch = (int) request.integer("batch", 1, Integer.MAX_VALUE, Integer.MAX_VALUE);
    if (request.has("batch") && batch > MAX_BATCH_OF_FLUX && services.config().attached()) {
      throw request.error("batch", "a batch must be from 1 to " + MAX_BATCH_OF_FLUX);
    }
    purgeBatch(call, new Purge(call.caller(), limits, batch, request.bool("force", false)), 0);
  }

  /**
   * A client takes a short count for the end, so a batch too large for one record takes several.
   */
  private void purgeBatch(Call call, Purge purge, long soFar) {
    call.when(
        services.engine().execute(purge),
        count -> {
          if (purge.force() && count == Command.BATCH_SIZE && count < purge.batch()) {
            int left = purge.batch() - count.intValue();
            purgeBatch(call, new Purge(purge.caller(), purge.limits(), left, true), soFar + count);
          } else {
            call.reply(Json.object().put("count", soFar + count));
          }
        });
  }

  private void purgeOne(Call call) {
    Fields request = call.fields();
    // Unlike that of job-manager.purge, this force is an integer.
    boolean force = request.integer("force", 0, 1, 0) == 1;
    call.reply(
        services
            .engine()
            .execute(new PurgeOne(call.caller(), JobId.fromJson(request, "id"), force)),
        id -> Json.object().put("count", 1));
  }
}
