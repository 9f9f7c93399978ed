package dev.daybook.replay.tail;

import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Chooses events of the stream. An empty set means any. Only {@code submit} names a job's user, so
 * it must see every event, and be told of the jobs that came before its first.
 */
public final class EventFilter implements Predicate<JournalEvent> {
  private final Set<String> names;
  private final Set<JobId> jobs;
  private final Set<Long> userids;
  private final Timestamp since;
  private final Set<JobId> theirJobs = new HashSet<>();

  public EventFilter(Set<String> names, Set<JobId> jobs, Set<Long> userids, Timestamp since) {
    this.names = names;
    this.jobs = jobs;
    this.userids = userids;
    this.since = since;
  }

  /** Learns the jobs that were in memory at a record, if it needs to. */
  public void startAfter(History history, long seq) throws IOException {
    if (!userids.isEmpty() && seq > 0) {
      history.at(Until.seq(seq)).state().jobs().stream()
          .filter(job -> userids.contains(job.userid()))
          .forEach(job -> theirJobs.add(job.id()));
    }
  }

  @Override
  public boolean test(JournalEvent event) {
    boolean concerns =
        event.entry() instanceof Entry.OfJob ofJob
            ? concerns(ofJob)
            : jobs.isEmpty() && userids.isEmpty();
    return concerns
        && !event.time().isBefore(since)
        && (names.isEmpty() || names.contains(event.entry().event().eventName()));
  }

  private boolean concerns(Entry.OfJob entry) {
    if (entry.event() instanceof JobEvent.Submit submit && userids.contains(submit.userid())) {
      theirJobs.add(entry.id());
    }
    boolean theirs =
        entry.event().type() == JobEventType.PURGE
            ? theirJobs.remove(entry.id())
            : theirJobs.contains(entry.id());
    return (userids.isEmpty() || theirs) && (jobs.isEmpty() || jobs.contains(entry.id()));
  }
}
