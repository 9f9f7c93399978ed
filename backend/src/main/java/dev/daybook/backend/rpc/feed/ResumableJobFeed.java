package dev.daybook.backend.rpc.feed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.tail.Cursor;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.replay.tail.JournalEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.StateView;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The job journal for readers behind a broker. Their streams outlast the daemon, so each response
 * says where it stands, under a key that Flux ignores. Query threads use it, one at a time.
 */
final class ResumableJobFeed {
  private static final String PLACE = "daybook";

  /** A long eventlog is sent in parts, each far below the size of a frame. */
  private static final int EVENTS_PER_RESPONSE = 256;

  private final JobFeed feed;
  private final StateDirectory dir;
  private final AnnotatedEvents annotated = new AnnotatedEvents();

  /** The jobs after record {@code seq}, whose time that is. */
  record Cut(Jobs jobs, long seq, Timestamp time) {
    static Cut of(StateView state, long seq) {
      return new Cut(state.cutJobs(), seq, state.clock().toWall(state.time()));
    }
  }

  ResumableJobFeed(JobFeed feed, StateDirectory dir) {
    this.feed = feed;
    this.dir = dir;
  }

  JournalFeed.Content start(Cut now) {
    return backlogFrom(now, new JobId(0), 0);
  }

  /** Goes on after a response that an earlier daemon sent. */
  JournalFeed.Content resume(JsonNode lastSent, Cut now) throws IOException {
    JsonNode place = lastSent.path(PLACE);
    Cursor cursor = Cursor.parse(place.path("cursor").asText());
    if (place.has("sent")) {
      // The rest of a backlog must come from the same cut, or the events since would not fit it.
      Rebuild then = Rebuild.of(dir, Until.seq(cursor.seq()));
      return backlogFrom(
          Cut.of(then.state(), cursor.seq()),
          new JobId(lastSent.path("id").asLong()),
          place.path("sent").asInt());
    }
    Timestamp time = new Timestamp(place.path("micros").asLong());
    annotated.recall(now.jobs(), time);
    return new JournalFeed.Content(
        stillKept(cursor, time, now.jobs()), Collections.emptyIterator(), this::live);
  }

  /** Retention may have passed the last response of a quiet stream without its missing anything. */
  private Cursor stillKept(Cursor cursor, Timestamp time, Jobs jobs) throws IOException {
    long lastRemoved = JournalReader.firstSeq(dir) - 1;
    if (cursor.seq() > lastRemoved) {
      return cursor;
    }
    try (EventTail kept = EventTail.open(dir, null)) {
      JournalEvent oldest = kept.next();
      Timestamp keptFrom = oldest == null ? Timestamp.NEVER : oldest.time();
      boolean missed =
          jobs.stream()
              .flatMap(job -> job.datedEventlog().stream())
              .anyMatch(entry -> entry.time().isAfter(time) && entry.time().isBefore(keptFrom));
      return missed ? cursor : endOf(lastRemoved);
    }
  }

  /** Leaves out the jobs before {@code first}, and so many events of that one. */
  private JournalFeed.Content backlogFrom(Cut cut, JobId first, int sent) {
    annotated.recall(cut.jobs(), Timestamp.NEVER);
    ObjectNode end = JobFeed.endOfBacklog();
    place(end, endOf(cut.seq()), cut.time());
    JobBacklog backlog =
        new JobBacklog(
            cut.jobs(),
            job ->
                job.id().value() >= first.value() && feed.includes(job)
                    ? split(job, job.id().equals(first) ? sent : 0, cut)
                    : List.of(),
            end);
    return new JournalFeed.Content(endOf(cut.seq()), backlog, this::live);
  }

  private List<JsonNode> split(Job job, int sent, Cut cut) {
    List<JsonNode> parts = new ArrayList<>();
    List<Job.Logged> history = annotated.history(job);
    for (int from = sent; from < history.size(); from += EVENTS_PER_RESPONSE) {
      int to = Math.min(from + EVENTS_PER_RESPONSE, history.size());
      feed.past(job, history.subList(from, to))
          .map(AnnotatedEvents::readable)
          .ifPresent(
              part -> {
                place(part, endOf(cut.seq()), cut.time()).put("sent", to);
                parts.add(part);
              });
    }
    return parts;
  }

  /** One response for all that an event leads to, since they have one place. */
  private List<JsonNode> live(JournalEvent event) {
    if (!(event.entry() instanceof Entry.OfJob entry)) {
      return List.of();
    }
    List<Job.Logged> entries =
        annotated.live(entry.id(), new Job.Logged(event.time(), entry.event()));
    Optional<ObjectNode> response =
        feed.present(entry.id(), entries, annotated).map(AnnotatedEvents::readable);
    response.ifPresent(each -> place(each, event.cursor(), event.time()));
    return response.<List<JsonNode>>map(List::of).orElse(List.of());
  }

  private static ObjectNode place(ObjectNode response, Cursor cursor, Timestamp time) {
    String text =
        cursor.equals(endOf(cursor.seq())) ? Long.toString(cursor.seq()) : cursor.toString();
    return response.putObject(PLACE).put("cursor", text).put("micros", time.micros());
  }

  private static Cursor endOf(long seq) {
    return new Cursor(seq, Integer.MAX_VALUE, "");
  }
}
