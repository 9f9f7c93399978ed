package dev.daybook.statemachine.job;

import java.util.Arrays;

/** How many jobs are in each state, and how many of the inactive ones have each result. */
public final class JobCounts {
  private final int[] byState = new int[JobState.values().length];
  private final int[] byResult = new int[JobResult.values().length];

  /** Counts a job in (+1) or out (-1). */
  @SuppressWarnings("EnumOrdinal") // An index in memory, never stored.
  public void add(Job job, int change) {
    byState[job.state().ordinal()] += change;
    JobResult result = job.result();
    if (result != null) {
      byResult[result.ordinal()] += change;
    }
  }

  @SuppressWarnings("EnumOrdinal")
  public int in(JobState state) {
    return byState[state.ordinal()];
  }

  /** The jobs in a virtual state, such as {@link JobState#PENDING}. */
  public int in(int stateMask) {
    return Arrays.stream(JobState.values())
        .filter(state -> state.isIn(stateMask))
        .mapToInt(this::in)
        .sum();
  }

  @SuppressWarnings("EnumOrdinal")
  public int with(JobResult result) {
    return byResult[result.ordinal()];
  }
}
