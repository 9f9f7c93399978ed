package dev.daybook.scheduler.schedule;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The jobs in SCHED that are not held, for each queue, in the order in which they are served. */
final class PendingJobs {
  /** Higher priority first, and then first come, first served. */
  record Place(long priority, long id) implements Comparable<Place> {
    Place(Job job) {
      this(job.priority().orElseThrow(), job.id().value());
    }

    JobId job() {
      return new JobId(id);
    }

    @Override
    public int compareTo(Place other) {
      return priority != other.priority
          ? Long.compare(other.priority, priority)
          : Long.compareUnsigned(id, other.id);
    }
  }

  private final Map<String, NavigableSet<Place>> byQueue = new HashMap<>();

  static boolean includes(Job job) {
    return job.state() == JobState.SCHED && !job.isHeld();
  }

  void add(Job job) {
    in(job.queue()).add(new Place(job));
  }

  void remove(Job job) {
    in(job.queue()).remove(new Place(job));
  }

  /** The first job of some queues that stands behind a place, or behind none. */
  @Nullable Place next(Collection<String> queues, @Nullable Place behind) {
    Place best = null;
    for (String queue : queues) {
      NavigableSet<Place> places = in(queue);
      Place place =
          places.isEmpty() ? null : behind == null ? places.first() : places.higher(behind);
      if (place != null && (best == null || place.compareTo(best) < 0)) {
        best = place;
      }
    }
    return best;
  }

  private NavigableSet<Place> in(String queue) {
    return byQueue.computeIfAbsent(queue, unused -> new TreeSet<>());
  }
}
