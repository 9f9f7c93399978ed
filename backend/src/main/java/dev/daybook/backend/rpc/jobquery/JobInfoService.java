package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.JobWatchers;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.backend.store.StoredSecrets;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobMachine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** {@code job-info}: a job's jobspec, R and eventlogs (RFC 41). */
final class JobInfoService {
  private static final int DECODE_JSON = 1;
  private static final int APPLY_UPDATES = 2;

  /** The flag of a watch that Flux calls the initial sentinel. */
  private static final int MARK_PRESENT = 2;

  /** What a lookup returns must fit in one message, with room for JSON's escapes. */
  private static final int MAX_LOOKUP_CHARS = Frames.MAX_BYTES / 4;

  private final Services services;
  private final JobWatchers watchers;

  private final TaskData taskData;

  JobInfoService(Services services, JobWatchers watchers, TaskData taskData) {
    this.taskData = taskData;
    this.services = services;
    this.watchers = watchers;
  }

  void addTo(Router router) {
    Router guests = router.openToGuests();
    guests.addCostly("job-info.lookup", this::lookup);
    guests.addStream("job-info.eventlog-watch", this::watch);
  }

  private void lookup(Call call) {
    Fields request = call.fields();
    Set<String> keys = new LinkedHashSet<>(request.texts("keys"));
    int flags = (int) request.integer("flags", 0, DECODE_JSON | APPLY_UPDATES, 0);
    CompletableFuture<JsonNode> values =
        services
            .read(state -> services.findFor(call.caller(), state, JobId.fromJson(request, "id")))
            .thenApplyAsync(
                job -> {
                  call.caller().requireAccess(job);
                  ObjectNode response = Json.object().set("id", job.id().toJson());
                  keys.forEach(key -> put(response, job, key, flags));
                  return response;
                },
                services.queries());
    call.replyWith(values);
  }

  private void put(ObjectNode response, Job job, String key, int flags) {
    boolean current = (flags & APPLY_UPDATES) != 0;
    try {
      if (key.equals("jobspec") || (key.equals("R") && job.wasAllocated())) {
        JsonNode value =
            key.equals("R")
                ? (current ? job.resources() : job.grantedResources()).toJson()
                : current ? job.jobspecJson() : job.submit().jobspecJson();
        response.set(key, (flags & DECODE_JSON) != 0 ? value : response.textNode(Json.text(value)));
      } else if (key.equals("J")) {
        response.put(key, JobspecEnvelope.wrap(Json.bytes(asSubmitted(job)), job.userid()));
      } else {
        response.put(key, wholeLog(job, key));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An empty environment is not stored, and Flux's commands always send one. */
  private JsonNode asSubmitted(Job job) throws IOException {
    Job original = JobMachine.create(job.id(), job.submitted(), job.submit());
    ObjectNode jobspec = StoredSecrets.wholeJobspec(services.dir(), original);
    jobspec.withObject("/attributes/system/environment");
    return jobspec;
  }

  private JobLog open(JobId id, String path) {
    return path.equals("eventlog")
        ? new MainEventlog()
        : taskData
            .open(id, path)
            .orElseThrow(
                () ->
                    new RpcException(
                        Errno.ENOENT, FormatException.quote(path) + ": key not found"));
  }

  private String wholeLog(Job job, String key) throws IOException {
    JobLog log = open(job.id(), key);
    StringBuilder text = new StringBuilder();
    for (List<ObjectNode> entries = log.more(job); !entries.isEmpty(); entries = log.more(job)) {
      entries.forEach(entry -> text.append(Json.text(entry)).append('\n'));
      if (text.length() > MAX_LOOKUP_CHARS) {
        throw new RpcException(Errno.EOVERFLOW, key + ": too large to look up; watch it instead");
      }
    }
    if (text.isEmpty()) {
      throw new RpcException(Errno.ENOENT, key + ": key not found");
    }
    return text.toString();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Removing a watcher cannot fail.
  private void watch(Call call) {
    Fields request = call.fields();
    JobId id = JobId.fromJson(request, "id");
    if (!call.isStreaming()) {
      throw new RpcException(Errno.EPROTO, "eventlog-watch needs the streaming flag");
    }
    EngineThread engine = services.engine();
    JobLog log = open(id, request.text("path"));
    EventlogWatch watch =
        new EventlogWatch(
            call,
            log,
            (request.integer("flags", 0, Integer.MAX_VALUE, 0) & MARK_PRESENT) != 0,
            closed -> engine.ask(view -> watchers.remove(id, closed)));
    call.when(
        engine.ask(
            view -> {
              Job job = services.findFor(call.caller(), view.state(), id);
              call.caller().requireAccess(job);
              return watchers.add(view.events(), job, watch);
            }),
        unused -> call.stream(watch));
  }
}
