package dev.daybook.scheduler.schedule;

import dev.daybook.statemachine.job.Job;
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
  private record Kind(
      String queue, Request request, Duration limit, long userid, @Nullable String array) {
    Kind(Job job) {
      this(
          job.queue(),
          job.jobspec().request(),
          job.jobspec().duration(),
          job.userid(),
          job.jobspec().arrayId());
    }
  }

  private final Map<Kind, NavigableSet<Place>> lines = new HashMap<>();
  private final NavigableSet<Place> heads = new TreeSet<>();

  void add(Job job, Place place) {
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

  /** Returns whether the job was there. */
  boolean remove(Job job, Place place) {
    Kind kind = new Kind(job);
    NavigableSet<Place> line = lines.get(kind);
    if (line == null || !line.remove(place)) {
      return false;
    }
    if (heads.remove(place) && !line.isEmpty()) {
      heads.add(line.first());
    }
    if (line.isEmpty()) {
      lines.remove(kind);
    }
    return true;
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
