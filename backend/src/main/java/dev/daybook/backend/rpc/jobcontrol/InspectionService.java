package dev.daybook.backend.rpc.jobcontrol;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FluxJson;
import dev.daybook.scheduler.command.Caller;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.query.JobAttributes;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code job-manager.list} and {@code .getattr}: jobs as the job manager itself holds them. */
record InspectionService(Services services, WaitService waits) {
  private record Listed(Jobs jobs, List<Job> zombies) {}

  private static final Comparator<Job> QUEUE_ORDER =
      Comparator.<Job, Boolean>comparing(job -> job.state() != JobState.SCHED || job.isHeld())
          .thenComparingLong(job -> job.state() == JobState.SCHED ? -job.priority().orElse(0) : 0);

  void addTo(Router router) {
    router.addCostly("job-manager.list", this::list);
    router.openToGuests().addCostly("job-manager.getattr", this::attributes);
  }

  private void list(Call call) {
    Fields request = call.fields();
    if (!request.node().path("max_entries").isInt()
        || request.node().path("max_entries").asInt() < 0) {
      throw new RpcException(Errno.EPROTO, "max_entries: expected a count, or 0 for all");
    }
    int most = request.node().path("max_entries").asInt();
    call.replyWith(
        services
            .engine()
            .ask(
                view ->
                    new Listed(view.state().cutJobs(), waits.waitables(view.events()).zombies()))
            .thenApplyAsync(
                listed -> list(listed, most == 0 ? Long.MAX_VALUE : most), services.queries()));
  }

  private static JsonNode list(Listed listed, long most) {
    Stream<Job> active =
        listed.jobs.stream().filter(job -> job.state().isActive()).sorted(QUEUE_ORDER).limit(most);
    ArrayNode jobs = Json.array();
    Stream.concat(active, listed.zombies.stream())
        .map(InspectionService::summary)
        .forEach(jobs::add);
    return FluxJson.readable(Json.object().set("jobs", jobs));
  }

  private static JsonNode summary(Job job) {
    ObjectNode json = Json.object().set("id", job.id().toJson());
    json.put("userid", job.userid())
        .put("urgency", job.urgency())
        .put("priority", job.priority().orElse(-1))
        .put("t_submit", job.dated(job.submitted()).seconds())
        .put("state", job.state().bit());
    ObjectNode memos = JobAttributes.memos(job);
    if (!memos.isEmpty()) {
      json.withObjectProperty("annotations").set("user", memos);
    }
    if (job.wasAllocated()) {
      json.withObject("/annotations/sched").put("resource_summary", job.resources().summary());
    } else if (!job.estimate().equals(Timestamp.NEVER)) {
      json.withObject("/annotations/sched").put("t_estimate", job.dated(job.estimate()).seconds());
    }
    job.openDependencies()
        .forEach(description -> json.withArrayProperty("dependencies").add(description));
    return json;
  }

  private void attributes(Call call) {
    Fields request = call.fields();
    JobId id = JobId.fromJson(request, "id");
    List<String> names = request.texts("attrs");
    call.replyWith(
        services
            .read(state -> readable(call.caller(), state.jobs().find(id)))
            .thenApplyAsync(
                job -> {
                  ObjectNode json = Json.object();
                  names.forEach(name -> json.set(name, attribute(job, name)));
                  return FluxJson.readable(json);
                },
                services.queries()));
  }

  private Job readable(Caller caller, @Nullable Job job) {
    if (job == null || job.userid() != caller.userid()) {
      services.requireNotPrivate(caller);
    }
    if (job == null) {
      throw Rejection.invalid("unknown job id");
    }
    caller.requireAccess(job);
    return job;
  }

  private static JsonNode attribute(Job job, String name) {
    return switch (name) {
      case "jobspec" -> job.jobspecJson();
      case "eventlog" ->
          Json.array().addAll(job.datedEventlog().stream().map(Job.Logged::toJson).toList());
      case "R" -> {
        if (!job.wasAllocated()) {
          throw new RpcException(Errno.ENOENT, "the job has no R yet");
        }
        yield job.datedResources().toFluxJson();
      }
      default ->
          throw new RpcException(
              Errno.ENOENT,
              "unknown attr "
                  + FormatException.quote(name)
                  + "; there are jobspec, R and eventlog");
    };
  }
}
