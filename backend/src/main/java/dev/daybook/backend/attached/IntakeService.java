package dev.daybook.backend.attached;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.attached.kvs.JobKeys;
import dev.daybook.backend.attached.kvs.Kvs;
import dev.daybook.backend.attached.kvs.KvsMirror;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Accounts;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.FutureFailures;
import dev.daybook.protocol.Message;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.jobspec.FluxJobspecs;
import dev.daybook.statemachine.jobspec.SubmissionReader;
import dev.daybook.statemachine.state.StateView;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The topics of {@code job-manager} that Flux's job-ingest uses. */
public final class IntakeService {
  private final Services services;
  private final EngineThread engine;

  private final Kvs kvs;
  private final KvsMirror mirror;
  private final Executor mirrorThread;
  private final Accounts accounts;
  private final long owner;

  /** For the mirror's thread. */
  private final SubmissionReader reader = new SubmissionReader();

  public IntakeService(
      Services services,
      Kvs kvs,
      KvsMirror mirror,
      Executor mirrorThread,
      Accounts accounts,
      long owner) {
    this.services = services;
    this.engine = services.engine();

    this.kvs = kvs;
    this.mirror = mirror;
    this.mirrorThread = mirrorThread;
    this.accounts = accounts;
    this.owner = owner;
  }

  /** Ids begin above {@code lastIdOfFlux} as well as above the journal's. */
  public void addTo(Router router, JobId lastIdOfFlux) {
    router.add("job-manager.submit", this::submit);
    router
        .openToGuests()
        .add(
            "job-manager.getinfo",
            call -> {
              services.requireNotPrivate(call.caller());
              call.reply(
                  services.read(StateView::lastId),
                  last ->
                      Json.object()
                          .set("max_jobid", Collections.max(List.of(last, lastIdOfFlux)).toJson()));
            });
  }

  /** Each job is answered for once it is durable here, and has an eventlog in the KVS. */
  private void submit(Call call) {
    List<CompletableFuture<Optional<JsonNode>>> refusals =
        call.fields().objects("jobs").stream().map(this::take).toList();
    call.reply(
        CompletableFuture.allOf(refusals.toArray(CompletableFuture[]::new)),
        unused -> {
          ArrayNode errors = Json.array();
          refusals.forEach(refusal -> refusal.join().ifPresent(errors::add));
          return Json.object().set("errors", errors);
        });
  }

  private CompletableFuture<Optional<JsonNode>> take(Fields job) {
    JobId id = JobId.fromJson(job, "id");
    long userid =
        job.integer("userid", Integer.MIN_VALUE, Message.USERID_UNKNOWN) & Message.USERID_UNKNOWN;
    return kvs.lookup(Kvs.directoryOf(id) + ".J")
        .thenCombineAsync(
            accounts.of(userid),
            (j, account) -> command(id, new Caller(userid, userid == owner, account), job, j),
            mirrorThread)
        .thenCompose(engine::submit)
        .thenComposeAsync(mirror::write, mirrorThread)
        .handle((unused, failure) -> Optional.ofNullable(failure).map(why -> refusal(id, why)));
  }

  private Submit command(JobId id, Caller caller, Fields job, Optional<String> j) {
    return new Submit(
        caller,
        JobKeys.withSecrets(
            FluxJobspecs.toRun(job.node().path("jobspec"), reader),
            j.orElseThrow(() -> new FormatException("the KVS has no J for this job"))),
        (int) job.integer("urgency", JobEvent.Urgency.HOLD, JobEvent.Urgency.EXPEDITE),
        (int) job.integer("flags", 0, Integer.MAX_VALUE),
        id);
  }

  private static JsonNode refusal(JobId id, Throwable failure) {
    return Json.array().add(id.toJson()).add(FutureFailures.messageOf(failure));
  }
}
