package dev.daybook.replay.rebuild;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobTable;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The jobs at an instant, with those purged by then. It finds them by going back one snapshot at a
 * time, and no further than the question needs.
 */
final class JobHistory implements History.Scene {
  /** The record at which a replay began, with the count of purged jobs and the last id by then. */
  private record Edge(long seq, long purged, JobId lastId) {
    Edge(Rebuild start) {
      this(start.seq(), start.state().purged(), start.state().lastId());
    }
  }

  private final JournalHistory history;
  private final Rebuild rebuild;
  private final Edge edge;
  private final List<Job> purgedSinceEdge = new ArrayList<>();

  JobHistory(JournalHistory history, Until until) throws IOException {
    this.history = history;
    Rebuild start = history.nearest(until);
    edge = new Edge(start);
    rebuild = history.advance(start, until, onPurge(purgedSinceEdge::add));
  }

  static Observer onPurge(Consumer<Job> purged) {
    return new Observer() {
      @Override
      public void onJob(Job before, Job after, JobEvent event) {
        if (event.type() == JobEventType.PURGE) {
          purged.accept(after);
        }
      }
    };
  }

  @Override
  public State state() {
    return rebuild.state();
  }

  @Override
  public long seq() {
    return rebuild.seq();
  }

  @Override
  public Optional<Job> find(JobId id) throws IOException {
    Job inMemory = rebuild.state().jobs().find(id);
    if (inMemory != null) {
      return Optional.of(inMemory);
    }
    List<Job> found = new ArrayList<>();
    collectPurged(
        job -> job.id().equals(id), found, at -> found.isEmpty() && id.compareTo(at.lastId()) <= 0);
    return found.stream().findFirst();
  }

  @Override
  public Jobs select(Predicate<Job> filter) throws IOException {
    List<Job> found = new ArrayList<>();
    rebuild.state().jobs().stream().filter(filter).forEach(found::add);
    collectPurged(filter, found, at -> true);
    found.sort(Comparator.comparing(Job::id));
    JobTable jobs = new JobTable();
    found.forEach(jobs::put);
    return jobs;
  }

  private void collectPurged(Predicate<Job> filter, List<Job> found, Predicate<Edge> mayBeBefore)
      throws IOException {
    Consumer<Job> collector =
        job -> {
          if (filter.test(job)) {
            found.add(job);
          }
        };
    purgedSinceEdge.forEach(collector);
    Edge at = edge;
    try {
      while (at.purged() > 0 && mayBeBefore.test(at)) {
        Until end = Until.seq(at.seq());
        Rebuild start = history.nearest(Until.seq(at.seq() - 1));
        at = new Edge(start);
        history.advance(start, end, onPurge(collector));
      }
    } catch (ReplayStart.NotKeptException e) {
      history.warn(at.purged() + " purged job(s) cannot be shown, as " + e.getMessage());
    }
  }
}
