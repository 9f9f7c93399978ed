package dev.daybook.backend.service;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The responses of {@code job-manager.events-journal}. Events hold no environment, so nor do these.
 *
 * @param full whether the backlog has the inactive jobs too
 * @param wanted chooses events by name
 */
record JobFeed(boolean full, Predicate<String> wanted) {
  static JobFeed parse(Fields request) {
    boolean allowsAll = !request.has("allow");
    Set<String> allowed = Set.copyOf(request.optionalObject("allow").keys());
    Set<String> denied = Set.copyOf(request.optionalObject("deny").keys());
    return new JobFeed(
        request.bool("full", false),
        name -> (allowsAll || allowed.contains(name)) && !denied.contains(name));
  }

  /** On the engine's thread. */
  JournalFeed.Content cut(State state, long seq) {
    return new JournalFeed.Content(seq, backlog(state.cutJobs().iterator()), this::live);
  }

  /** One response a job, then the one that marks the end. */
  private Iterator<Optional<JsonNode>> backlog(Iterator<Job> jobs) {
    return new Iterator<>() {
      private boolean ended;

      @Override
      public boolean hasNext() {
        return !ended;
      }

      @Override
      public Optional<JsonNode> next() {
        if (!jobs.hasNext()) {
          ended = true;
          return Optional.of(endOfBacklog());
        }
        Job job = jobs.next();
        return includes(job)
            ? response(job.id(), job.eventlog()).map(JsonNode.class::cast)
            : Optional.empty();
      }
    };
  }

  /** Flux's consumers take {@code clean} for a job's last event, so a purge is left out. */
  private Optional<JsonNode> live(JournalEvent event) {
    return event.entry() instanceof Entry.OfJob entry && entry.event().type() != JobEventType.PURGE
        ? response(entry.id(), List.of(new Job.Logged(event.time(), entry.event())))
            .map(JsonNode.class::cast)
        : Optional.empty();
  }

  boolean includes(Job job) {
    return full || job.state().isActive();
  }

  static ObjectNode endOfBacklog() {
    return Json.object().put("id", -1).set("events", Json.array());
  }

  Optional<ObjectNode> response(JobId id, List<Job.Logged> entries) {
    ObjectNode response = Json.object().set("id", id.toJson());
    ArrayNode events = response.putArray("events");
    for (Job.Logged entry : entries) {
      JobEvent event = entry.event();
      if (wanted.test(event.eventName())) {
        events.add(entry.toJson());
        switch (event.type()) {
          case SUBMIT -> response.set("jobspec", ((JobEvent.Submit) event).jobspecJson());
          case ALLOC -> response.set("R", ((JobEvent.Alloc) event).resources().toJson());
          default -> {}
        }
      }
    }
    return events.isEmpty() ? Optional.empty() : Optional.of(response);
  }
}
