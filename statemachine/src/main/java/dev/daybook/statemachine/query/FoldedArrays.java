package dev.daybook.statemachine.query;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobResult;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lets one job stand for all of its array that a listing has, with their counts. */
public final class FoldedArrays {
  /** The key under which that job's description has the counts. */
  public static final String COUNTS = "array_counts";

  /**
   * A running job says more about an array than a pending one, and that more than one that ended.
   */
  private static final Comparator<Job> MOST_TELLING =
      Comparator.comparing((Job job) -> !job.state().isRunning())
          .thenComparing(job -> !job.state().isActive())
          .thenComparing(job -> job.result() == JobResult.COMPLETED)
          .thenComparing(Job::id);

  private record Array(long userid, @Nullable String id) {
    Array(Job job) {
      this(job.userid(), job.jobspec().arrayId());
    }
  }

  private final Map<Array, Job> shown = new HashMap<>();
  private final Map<Array, Map<String, Integer>> counts = new HashMap<>();

  public FoldedArrays(Iterable<Job> jobs, Predicate<Job> filter) {
    for (Job job : jobs) {
      if (job.jobspec().arrayId() != null && filter.test(job)) {
        shown.merge(new Array(job), job, BinaryOperator.minBy(MOST_TELLING));
        counts
            .computeIfAbsent(new Array(job), unused -> new TreeMap<>())
            .merge(label(job), 1, Integer::sum);
      }
    }
  }

  private static String label(Job job) {
    JobResult result = job.result();
    if (job.successor() != null) {
      return "requeued";
    }
    return result != null
        ? result.name().toLowerCase(Locale.ROOT)
        : job.state().isRunning() ? "running" : "pending";
  }

  public boolean shows(Job job) {
    return job.jobspec().arrayId() == null
        || shown.getOrDefault(new Array(job), job).id().equals(job.id());
  }

  /** Adds the counts to the description of a job that stands for others too. */
  public ObjectNode describe(Job job, JobAttributes attributes) {
    ObjectNode json = attributes.describe(job);
    Map<String, Integer> byLabel = counts.getOrDefault(new Array(job), Map.of());
    if (byLabel.values().stream().mapToInt(Integer::intValue).sum() > 1) {
      byLabel.forEach(json.putObject(COUNTS)::put);
    }
    return json;
  }
}
