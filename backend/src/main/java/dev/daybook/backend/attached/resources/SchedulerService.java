package dev.daybook.backend.attached.resources;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.protocol.Errno;
import dev.daybook.statemachine.query.ResourceReport;

/** What Flux's own modules ask about resources, of the job manager and the scheduler. */
record SchedulerService(EngineThread engine) {
  void addTo(Router router) {
    router.add("job-manager.resource-status", this::allocated);
    new FeasibilityService(engine).addTo(router);

    router.add(
        "job-manager.sched-hello",
        call -> {
          throw new RpcException(
              Errno.EBUSY, "Daybook is this instance's scheduler, and takes no other");
        });
  }

  private void allocated(Call call) {
    call.reply(
        engine.ask(view -> new ResourceReport(view.state())), ResourceReport::toFluxAllocated);
  }
}
