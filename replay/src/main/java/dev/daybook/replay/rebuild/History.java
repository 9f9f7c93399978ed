package dev.daybook.replay.rebuild;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A recorded past: a journal, or what was imported from Flux or from another system's log. Reading
 * it never changes it.
 */
public interface History {
  /** One instant. */
  interface Scene {
    /** The state then, which lacks the jobs that had been purged. */
    State state();

    /** The last record that it includes; 0 if there is none by then. */
    long seq();

    /** Purged or not. */
    Optional<Job> find(JobId id) throws IOException;

    /** The jobs that pass a filter, including purged ones. */
    Jobs select(Predicate<Job> filter) throws IOException;
  }

  Origin origin();

  HistoryExtent extent() throws IOException;

  Scene at(Until until) throws IOException;

  /**
   * Shows an observer every event up to an instant, beginning at or before another, or as early as
   * history is kept. Returns the state that they lead to.
   */
  State read(Until from, Until to, Observer observer) throws IOException;
}
