package dev.daybook.scheduler.schedule;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.jobspec.Request;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that could be given resources, in lines of jobs that the scheduler cannot tell apart. If
 * the first of a line cannot start, none of it can, so a pass over an array of a million jobs makes
 * one attempt.
 */
final class PendingJobs {
  private record Kind(String queue, Request request, Duration limit, long userid) {
    Kind(Job job) {
      this(job.queue(), job.jobspec().request(), job.jobspec().duration(), job.userid());
    }
  }

  private final Map<Kind, NavigableSet<Place>> lines = new HashMap<>();
  private final NavigableSet<Place> heads = new TreeSet<>();

  static boolean includes(Job job) {
    return job.state() == JobState.SCHED && !job.isHeld();
  }

  void add(Job job) {
    Place place = new Place(job);
    NavigableSet<Place> line = lines.computeIfAbsent(new Kind(job), unused -> new TreeSet<>());
    Place head = line.isEmpty() ? null : line.first();
    line.add(place);
    if (head == null || head.isBehind(place)) {
      heads.add(place);
      if (head != null) {
        heads.remove(head);
      }
    }
  }

  void remove(Job job) {
    Kind kind = new Kind(job);
    Place place = new Place(job);
    NavigableSet<Place> line = requireNonNull(lines.get(kind));
    line.remove(place);
    if (heads.remove(place) && !line.isEmpty()) {
      heads.add(line.first());
    }
    if (line.isEmpty()) {
      lines.remove(kind);
    }
  }

  /** The first head of a line that stands behind a place. */
  @Nullable Place headBehind(Place place) {
    return heads.higher(place);
  }

  /** The job behind one in its line. */
  @Nullable Place behind(Job job, Place place) {
    NavigableSet<Place> line = lines.get(new Kind(job));
    return line == null ? null : line.higher(place);
  }
}
