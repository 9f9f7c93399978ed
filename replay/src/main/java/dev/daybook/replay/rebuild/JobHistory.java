package dev.daybook.replay.rebuild;

import dev.daybook.journal.StateDirectory;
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
public final class JobHistory {
  /** What was true where a fold began. */
  private record Edge(long seq, long purged, JobId lastId) {
    Edge(Rebuild start) {
      this(start.seq(), start.state().purged(), start.state().lastId());
    }
  }

  private final StateDirectory dir;
  private final Consumer<String> warnings;
  private final Rebuild rebuild;
  private final Edge edge;
  private final List<Job> purgedSinceEdge = new ArrayList<>();

  public JobHistory(StateDirectory dir, Until until, Consumer<String> warnings) throws IOException {
    this.dir = dir;
    this.warnings = warnings;
    Rebuild start = Start.nearest(dir, until, warnings);
    edge = new Edge(start);
    rebuild = start.advance(dir, until, purgedSinceEdge::add);
  }

  /** The state at the instant, which lacks the purged jobs. */
  public Rebuild rebuild() {
    return rebuild;
  }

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

  /** All that pass a filter. If it passes no inactive job, the {@link State} alone answers it. */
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
        Rebuild start = Start.nearest(dir, Until.seq(at.seq() - 1), warnings);
        at = new Edge(start);
        start.advance(dir, end, collector);
      }
    } catch (Start.NotKeptException e) {
      warnings.accept(at.purged() + " purged job(s) cannot be shown, as " + e.getMessage());
    }
  }
}
