package dev.daybook.backend.inventory;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.server.Call;
import dev.daybook.backend.server.Router;
import dev.daybook.scheduler.command.CheckFit;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.query.ResourceReport;

/** What Flux's own modules ask about resources, of the job manager and the scheduler. */
record SchedulerService(EngineThread engine) {
  void addTo(Router router) {
    router.add("job-manager.resource-status", this::allocated);
    router.openToGuests().add("feasibility.check", this::check);
  }

  private void allocated(Call call) {
    call.reply(
        engine.execute(context -> new ResourceReport(context.state().resources())),
        ResourceReport::toFluxAllocated);
  }

  private void check(Call call) {
    Submission submission = Submission.parse(call.fields().object("jobspec").node());
    call.acknowledge(engine.execute(new CheckFit(submission.jobspec())));
  }
}
