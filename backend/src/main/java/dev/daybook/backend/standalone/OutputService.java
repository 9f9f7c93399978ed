package dev.daybook.backend.standalone;

import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.backend.standalone.process.LocalProcesses;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.JobId;

/** {@code daybook.output-remove}, by which users free their quota. */
record OutputService(Services services, LocalProcesses processes) {
  void addTo(Router router) {
    router.openToGuests().add("daybook.output-remove", this::remove);
  }

  private void remove(Call call) {
    JobId id = JobId.fromJson(call.fields(), "id");
    call.acknowledge(
        services
            .read(state -> services.findFor(call.caller(), state, id))
            .thenCompose(
                job -> {
                  call.caller().requireAccess(job);
                  if (job.state().isActive()) {
                    throw Rejection.invalid(
                        "job is active, and may still write; remove its output once it has ended");
                  }
                  return processes.removeOutput(id);
                }));
  }
}
