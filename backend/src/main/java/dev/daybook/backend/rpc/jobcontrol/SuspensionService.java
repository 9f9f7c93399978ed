package dev.daybook.backend.rpc.jobcontrol;

import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.JobWatchers;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.scheduler.command.Resume;
import dev.daybook.scheduler.command.Suspend;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.plan.Preemptibility;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** {@code daybook.suspend} and {@code daybook.resume}. */
final class SuspensionService {
  private final Services services;
  private final JobWatchers watchers = new JobWatchers();

  SuspensionService(Services services) {
    this.services = services;
  }

  void addTo(Router router) {
    router.add("daybook.suspend", this::suspend);
    router.add("daybook.resume", this::resume);
  }

  /** Answers once the outcome is durable. The scheduler limits how long that may take. */
  private void suspend(Call call) {
    JobId id = JobId.fromJson(call.fields(), "id");
    CompletableFuture<Job> settled = new CompletableFuture<>();
    Consumer<Job> watcher =
        job -> {
          if (job.state() != JobState.RUN || job.interruption().request() == null) {
            settled.complete(job);
          }
        };
    EngineThread engine = services.engine();
    call.acknowledge(
        engine
            .execute(new Suspend(call.caller(), id))
            .thenCompose(
                asked ->
                    engine.ask(
                        view ->
                            watchers.add(
                                view.events(), Services.find(view.state(), asked), watcher)))
            .thenCompose(watched -> settled)
            .thenCompose(job -> engine.ask(view -> conclude(job, watcher))));
  }

  private JobId conclude(Job job, Consumer<Job> watcher) {
    watchers.remove(job.id(), watcher);
    if (job.state() != JobState.RUN) {
      throw Rejection.invalid("job ended before it could be suspended");
    }
    if (!job.isSuspended()) {
      throw Rejection.invalid("job " + lastNote(job) + "; it goes on running");
    }
    return job.id();
  }

  private static String lastNote(Job job) {
    String note = "could not be suspended";
    for (Job.Logged logged : job.eventlog()) {
      if (logged.event() instanceof JobEvent.Raised raised
          && raised.exceptionType().equals(Preemptibility.FAILED_SUSPENSION)) {
        note = raised.note();
      }
    }
    return note;
  }

  /** The scheduler has had its turn by the time that the job is read again. */
  private void resume(Call call) {
    Resume resume = new Resume(call.caller(), JobId.fromJson(call.fields(), "id"));
    call.reply(
        services.engine().execute(resume).thenCompose(services::job),
        job -> Json.object().put("waiting", job.state() == JobState.RUN && job.isSuspended()));
  }
}
