package dev.daybook.statemachine.state;

import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of the heap that the jobs take. It errs on the high side, and counts a pending job as
 * what a job on one node will grow to.
 */
final class JobMemory {
  /** A job that has ended, with its usual events and its places in the scheduler's indexes. */
  private static final int JOB_BYTES = 512;

  private static final int NODE_BYTES = 96;
  private static final int DEPENDENCY_BYTES = 384;
  private static final int JOBSPEC_BYTES = 512;

  /** How many jobs share each jobspec. */
  private final IdentityHashMap<Jobspec, int[]> sharers = new IdentityHashMap<>();

  private long bytes;

  long bytes() {
    return bytes;
  }

  /** Either is null for a job that comes or goes. */
  @SuppressWarnings(
      "ReferenceEquality") // An equal jobspec that is another object takes its own room.
  void replace(@Nullable Job before, @Nullable Job after) {
    bytes += bytesOf(after) - bytesOf(before);
    if (before == null || after == null || before.jobspec() != after.jobspec()) {
      share(before, -1);
      share(after, +1);
    }
  }

  private static long bytesOf(@Nullable Job job) {
    if (job == null) {
      return 0;
    }
    String name = job.submit().jobName();

    long nodes = job.wasAllocated() ? job.grantedResources().shares().size() : 1;
    return JOB_BYTES
        + (name == null ? 0 : 2L * name.length())
        + job.loggedBytes()
        + nodes * NODE_BYTES
        + (long) job.openDependencyCount() * DEPENDENCY_BYTES;
  }

  private void share(@Nullable Job job, int change) {
    if (job != null) {
      share(job.submit().jobspec(), change);
      share(job.jobspec(), change);
    }
  }

  private void share(Jobspec jobspec, int change) {
    int[] count = sharers.computeIfAbsent(jobspec, unused -> new int[1]);
    if (count[0] == 0 || count[0] + change == 0) {
      bytes += change * (JOBSPEC_BYTES + 2L * jobspec.document().length());
    }
    if ((count[0] += change) == 0) {
      sharers.remove(jobspec);
    }
  }
}
