package dev.daybook.replay.rebuild;

import dev.daybook.statemachine.format.JobId;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * Where a history came from, and what that leaves unknown of the machine.
 *
 * @param notes what the reader did that a user should hear of, though nothing was lost by it
 * @param idsOf the jobs that their own system knew by some id, the latest attempt first
 */
public record Origin(
    Kind kind,
    boolean knowsNodeSizes,
    boolean knowsDownTimes,
    List<String> notes,
    Function<String, List<JobId>> idsOf) {
  public static final Origin JOURNAL =
      new Origin(Kind.JOURNAL, true, true, List.of(), sourceId -> List.of());

  public enum Kind {
    JOURNAL,
    FLUX,
    SLURM,
    PBS,
    SWF;

    /**
     * Whether it is another system's accounting log, which has a line or so for each job and
     * nothing else.
     */
    public boolean isLog() {
      return this != JOURNAL && this != FLUX;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
