package dev.daybook.statemachine.query;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobCounts;
import dev.daybook.statemachine.job.JobState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** RFC 43's order: pending jobs by priority, then running and inactive ones, the latest first. */
public final class JobListing {
  private static final Comparator<Job> ORDER =
      Comparator.comparingInt(JobListing::section)
          .thenComparingLong(JobListing::placeInSection)
          .thenComparing(Job::id);

  private JobListing() {}

  /** The first jobs that pass a filter. A limit of 0 means all of them. */
  public static List<Job> select(Iterable<Job> jobs, Predicate<Job> filter, int limit) {
    List<Job> chosen = new ArrayList<>();
    Job cutoff = null;
    for (Job job : jobs) {
      if (filter.test(job) && (cutoff == null || ORDER.compare(job, cutoff) < 0)) {
        chosen.add(job);
        // Sorting now and then keeps a short listing of a long queue linear.
        if (limit > 0 && chosen.size() >= 2L * limit) {
          cutoff = keepFirst(chosen, limit).get(limit - 1);
        }
      }
    }
    return keepFirst(chosen, limit > 0 ? Math.min(limit, chosen.size()) : chosen.size());
  }

  /** How many jobs are in each state that a listing can show. */
  public static ObjectNode countsByState(JobCounts counts) {
    ObjectNode json = Json.object();
    for (JobState state : JobState.values()) {
      if (state != JobState.NEW) {
        json.put(state.name().toLowerCase(Locale.ROOT), counts.in(state));
      }
    }
    return json;
  }

  private static List<Job> keepFirst(List<Job> jobs, int count) {
    jobs.sort(ORDER);
    jobs.subList(count, jobs.size()).clear();
    return jobs;
  }

  private static int section(Job job) {
    return job.state() == JobState.INACTIVE ? 2 : job.state().isRunning() ? 1 : 0;
  }

  private static long placeInSection(Job job) {
    if (section(job) == 0) {
      return -job.priority().orElse(0);
    }
    Timestamp since =
        job.entered(job.state() == JobState.INACTIVE ? JobState.INACTIVE : JobState.RUN);
    return since == null ? 0 : -since.micros();
  }
}
