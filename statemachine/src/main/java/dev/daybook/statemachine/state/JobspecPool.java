package dev.daybook.statemachine.state;

import dev.daybook.statemachine.jobspec.Jobspec;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets jobs with equal jobspecs share one, which is most of a pending job's size. It is bounded.
 */
final class JobspecPool {
  private static final int MAX_JOBSPECS = 1024;

  private final Map<Jobspec, Jobspec> recent = new HashMap<>();
  private @Nullable Jobspec last;

  Jobspec share(Jobspec jobspec) {
    // Comparing with the last is much cheaper than hashing, and jobs come in runs.
    if (last == null || !last.equals(jobspec)) {
      if (recent.size() == MAX_JOBSPECS) {
        recent.clear();
      }
      last = recent.computeIfAbsent(jobspec, Function.identity());
    }
    return last;
  }
}
