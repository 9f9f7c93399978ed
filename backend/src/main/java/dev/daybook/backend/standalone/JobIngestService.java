package dev.daybook.backend.standalone;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.host.ProcessUser;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.backend.standalone.process.ShellOptions;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.scheduler.command.Submit;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import dev.daybook.statemachine.jobspec.SubmissionReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** {@code job-ingest}: submission. Parsing and checking a jobspec happen here, off the engine. */
final class JobIngestService {
  private static final int ALL_FLAGS = 15;

  private final Services services;
  private final Router router;
  private final SubmissionReader reader = new SubmissionReader();

  private final Map<Long, Constraint> lastByUser = new ConcurrentHashMap<>();

  private JobIngestService(Services services, Router router) {
    this.services = services;
    this.router = router;
  }

  static void addTo(Router router, Services services) {
    router
        .openToGuests()
        .addBulky("job-ingest.submit", new JobIngestService(services, router)::submit);
  }

  private void submit(Call call) {
    Submit submit = submission(call);
    Constraint constraint = submit.submission().jobspec().request().constraint();
    long userid = call.caller().userid();
    if (constraint.equals(Constraint.ANY) || constraint.equals(lastByUser.get(userid))) {
      execute(call, submit);
    } else {
      // The engine must match a new constraint against the nodes, and then remembers the answer.
      router.serveCostly(
          call,
          unused -> {
            lastByUser.put(userid, constraint);
            execute(call, submit);
          });
    }
  }

  private void execute(Call call, Submit submit) {
    call.reply(services.engine().submit(submit), job -> Json.object().set("id", job.id().toJson()));
  }

  private Submit submission(Call call) {
    Fields request = call.fields();
    int urgency =
        (int)
            request.integer(
                "urgency",
                JobEvent.Urgency.HOLD,
                JobEvent.Urgency.EXPEDITE,
                JobEvent.Urgency.DEFAULT);
    int flags = (int) request.integer("flags", 0, ALL_FLAGS, 0);
    if (!call.caller().isOwner()) {
      checkGuestFlags(flags);
    }
    JobspecEnvelope envelope = request.parse("J", JobspecEnvelope::open);
    if (envelope.userid() != call.caller().userid()) {
      throw new RpcException(
          Errno.EPERM,
          "J: signed for user "
              + envelope.userid()
              + ", but sent by user "
              + call.caller().userid());
    }
    Submission job = parse(envelope.jobspec());
    requireRunnable(job.jobspec(), call.caller().userid());
    return new Submit(call.caller(), job, urgency, flags);
  }

  private static void checkGuestFlags(int flags) {
    if ((flags & JobEvent.Submit.NOVALIDATE) != 0) {
      throw new RpcException(Errno.EPERM, "flags: only the instance's owner may give novalidate");
    }
    if ((flags & JobEvent.Submit.WAITABLE) != 0) {
      throw new RpcException(Errno.EINVAL, "flags: only the instance's owner may give waitable");
    }
  }

  /** Refuses a job whose tasks could not be run as their user. */
  private static void requireRunnable(Jobspec jobspec, long userid) {
    Optional<String> refusal = ProcessUser.THIS.refusal(userid);
    if (refusal.isPresent() && jobspec.simulation() == null) {
      throw new RpcException(Errno.EPERM, refusal.get() + "; only a simulated job is accepted");
    }
  }

  /** Flux answers EINVAL for bad JSON, and EPERM for a jobspec that fails validation. */
  private Submission parse(byte[] jobspec) {
    int errnum = Errno.EINVAL;
    try {
      JsonNode json = Json.parse(jobspec);
      errnum = Errno.EPERM;
      Submission job = reader.read(json);
      for (String key : List.of("override", "mock_exception")) {
        if (json.at("/attributes/system/exec/test").has(key)) {
          throw new FormatException(
              "attributes.system.exec.test." + key + ": only Flux's job-exec can do this");
        }
      }

      if (job.jobspec().simulation() == null) {
        var unused = new ShellOptions(json);
      }
      return job;
    } catch (FormatException e) {
      throw new RpcException(errnum, "jobspec: " + e.getMessage());
    }
  }
}
