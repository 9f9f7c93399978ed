package dev.daybook.backend.rpc.feed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.protocol.FluxJson;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.query.JobAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Events as Flux's journal gives them, with the {@code annotations} that no eventlog keeps. Each of
 * those stands for all of a job's annotations, memos included. For one thread at a time.
 */
final class AnnotatedEvents {
  /** Beyond this, a job's memos are not repeated, and readers do without its estimate. */
  private static final int MAX_MEMO_BYTES = 1 << 20;

  private final Map<JobId, ObjectNode> memos = new HashMap<>();

  /** Learns the memos of the jobs that are active, or were at some time. */
  void recall(Jobs jobs, Timestamp since) {
    for (Job job : jobs) {
      Timestamp ended = job.entered(JobState.INACTIVE);
      if (ended == null || !job.dated(ended).isBefore(since)) {
        recall(job);
      }
    }
  }

  void recall(Job job) {
    ObjectNode merged = JobAttributes.memos(job);
    if (!merged.isEmpty()) {
      memos.put(job.id(), merged);
    }
  }

  /** An active job's memos so far, merged. The caller must not change them. */
  ObjectNode memos(JobId id) {
    return Objects.requireNonNullElseGet(memos.get(id), Json::object);
  }

  /** Flux's {@code alloc} has all of a job's annotations too. */
  static void addMemos(ObjectNode alloc, ObjectNode memos) {
    if (!memos.isEmpty() && Json.text(memos).length() <= MAX_MEMO_BYTES) {
      alloc.withObject("/context/annotations").set("user", memos.deepCopy());
    }
  }

  /** A job's eventlog, then what it has now that no eventlog keeps. */
  List<Job.Logged> history(Job job) {
    List<Job.Logged> history = new ArrayList<>(job.datedEventlog());
    if (!job.state().isActive()) {
      return history;
    }
    Timestamp time = history.get(history.size() - 1).time();
    long logged = -1;
    for (Job.Logged entry : history) {
      logged = entry.event() instanceof JobEvent.Priority given ? given.priority() : logged;
    }
    // In PRIORITY, the event would take the job to SCHED too soon.
    if (job.state() != JobState.PRIORITY && job.priority().orElse(logged) != logged) {
      history.add(new Job.Logged(time, new JobEvent.Priority(job.priority().getAsLong())));
    }
    if (job.wasAllocated()) {
      history.addAll(annotations(job.id(), time, summary(job.resources())));
    } else if (!job.estimate().equals(Timestamp.NEVER)) {
      history.addAll(annotations(job.id(), time, estimate(job.dated(job.estimate()))));
    }
    return history;
  }

  /** What to send for an event of the journal. */
  List<Job.Logged> live(JobId id, Job.Logged entry) {
    JobEvent event = entry.event();
    return switch (event.type()) {
      // Flux's consumers take clean for a job's last event.
      case PURGE -> List.of();
      // No eventlog has it, and Flux's consumers expect the same events from both.
      case USAGE -> List.of();
      case ESTIMATE -> annotations(id, entry.time(), estimate(((JobEvent.Estimate) event).start()));
      case ALLOC ->
          Stream.concat(
                  annotations(id, entry.time(), summary(((JobEvent.Alloc) event).resources()))
                      .stream(),
                  Stream.of(entry))
              .toList();
      // A new urgency and a refused hold each take away the job's estimate.
      case URGENCY -> annotated(id, entry, Json.object());
      case DISPATCH_REJECT ->
          annotated(
              id,
              entry,
              Json.object().put("reason_pending", ((JobEvent.DispatchReject) event).reason()));
      case MEMO, VOLATILE_MEMO -> {
        JobAttributes.merge(
            memos.computeIfAbsent(id, first -> Json.object()),
            Json.parse(((JobEvent.Memo) event).json()));
        yield List.of(entry);
      }
      // As in the job's eventlog, an end that was recorded late has the time at which it happened.
      case FINISH ->
          List.of(
              event instanceof JobEvent.Finish finish && finish.isLate()
                  ? new Job.Logged(finish.endedAt(), finish)
                  : entry);
      case CLEAN -> {
        memos.remove(id);
        yield List.of(entry);
      }
      default -> List.of(entry);
    };
  }

  private List<Job.Logged> annotated(JobId id, Job.Logged entry, ObjectNode sched) {
    return Stream.concat(Stream.of(entry), annotations(id, entry.time(), sched).stream()).toList();
  }

  private List<Job.Logged> annotations(JobId id, Timestamp time, ObjectNode sched) {
    ObjectNode all = Json.object();
    if (!sched.isEmpty()) {
      all.set("sched", sched);
    }
    ObjectNode user = memos.get(id);
    if (user != null && !user.isEmpty()) {
      all.set("user", user);
    }
    String context =
        Json.text(FluxJson.readable(Json.object().set("annotations", all.isEmpty() ? null : all)));
    return context.length() > MAX_MEMO_BYTES
        ? List.of()
        : List.of(new Job.Logged(time, new JobEvent.Other("annotations", context)));
  }

  private static ObjectNode summary(ResourceSet resources) {
    return Json.object().put("resource_summary", resources.summary());
  }

  private static ObjectNode estimate(Timestamp start) {
    return start.equals(Timestamp.NEVER)
        ? Json.object()
        : Json.object().put("t_estimate", start.seconds());
  }

  /** Mends what users can put in a response, and which Flux's clients cannot parse. */
  static ObjectNode readable(ObjectNode response) {
    for (JsonNode event : response.path("events")) {
      String name = event.path("name").asText();
      if (name.equals("memo") || name.equals("jobspec-update")) {
        ((ObjectNode) event).withObjectProperty("context");
      }
    }
    return FluxJson.readable(response);
  }
}
