package dev.daybook.backend.rpc.feed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.protocol.Errno;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.query.JobAttributes;
import dev.daybook.statemachine.state.StateView;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The responses of {@code job-manager.events-journal}. Events hold no environment, so nor do these.
 *
 * @param full whether the backlog has the inactive jobs too
 * @param wanted chooses events by name
 */
record JobFeed(boolean full, Predicate<String> wanted) {
  static JobFeed parse(Fields request) {
    for (String filter : List.of("allow", "deny")) {
      if (request.has(filter) && !request.node().path(filter).isObject()) {
        throw new RpcException(
            Errno.EPROTO, filter + " should be an object, whose keys are names of events");
      }
    }
    boolean allowsAll = !request.has("allow");
    Set<String> allowed = Set.copyOf(request.optionalObject("allow").keys());
    Set<String> denied = Set.copyOf(request.optionalObject("deny").keys());
    return new JobFeed(
        request.bool("full", false),
        name -> (allowsAll || allowed.contains(name)) && !denied.contains(name));
  }

  /** On the engine's thread. */
  JournalFeed.Content cut(StateView state, long seq) {
    AnnotatedEvents annotated = new AnnotatedEvents();
    return new JournalFeed.Content(
        seq,
        new JobBacklog(state.cutJobs(), job -> backlog(job, annotated), endOfBacklog()),
        event -> live(event, annotated));
  }

  /** One response a job. */
  private List<ObjectNode> backlog(Job job, AnnotatedEvents annotated) {
    if (job.state().isActive()) {
      annotated.recall(job);
    }
    return includes(job) ? past(job, job.datedEventlog()).stream().toList() : List.of();
  }

  /** One response an event. */
  private List<JsonNode> live(JournalEvent event, AnnotatedEvents annotated) {
    if (!(event.entry() instanceof Entry.OfJob entry)) {
      return List.of();
    }
    return annotated.live(entry.id(), new Job.Logged(event.time(), entry.event())).stream()
        .<JsonNode>flatMap(each -> present(entry.id(), List.of(each), annotated).stream())
        .toList();
  }

  boolean includes(Job job) {
    return full || job.state().isActive();
  }

  static ObjectNode endOfBacklog() {
    return Json.object().put("id", -1).set("events", Json.array());
  }

  /**
   * Events of a backlog. As in Flux, the jobspec, R and memos that come with them are the latest.
   */
  Optional<ObjectNode> past(Job job, List<Job.Logged> entries) {
    return response(
        job.id(),
        entries,
        submit -> job.jobspecJson(),
        alloc -> job.datedResources(),
        () -> JobAttributes.memos(job));
  }

  /** Events as they happen. */
  Optional<ObjectNode> present(JobId id, List<Job.Logged> entries, AnnotatedEvents annotated) {
    return response(
        id,
        entries,
        JobEvent.Submit::jobspecJson,
        JobEvent.Alloc::resources,
        () -> annotated.memos(id));
  }

  private Optional<ObjectNode> response(
      JobId id,
      List<Job.Logged> entries,
      Function<JobEvent.Submit, JsonNode> jobspec,
      Function<JobEvent.Alloc, ResourceSet> resources,
      Supplier<ObjectNode> memos) {
    ObjectNode response = Json.object().set("id", id.toJson());
    ArrayNode events = response.putArray("events");
    for (Job.Logged entry : entries) {
      JobEvent event = entry.event();
      if (wanted.test(event.eventName())) {
        ObjectNode json = entry.toJson();
        events.add(json);
        switch (event.type()) {
          case SUBMIT -> response.set("jobspec", jobspec.apply((JobEvent.Submit) event));
          case ALLOC -> {
            response.set("R", resources.apply((JobEvent.Alloc) event).toJson());
            AnnotatedEvents.addMemos(json, memos.get());
          }
          default -> {}
        }
      }
    }
    return events.isEmpty() ? Optional.empty() : Optional.of(response);
  }
}
