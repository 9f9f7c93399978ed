package dev.daybook.scheduler.port;

import dev.daybook.statemachine.job.Job;
import java.util.OptionalLong;

/** Gives priorities to jobs that are neither held nor expedited. */
public interface PriorityProvider {
  /** The default: a job's priority is its urgency. */
  PriorityProvider URGENCY = job -> OptionalLong.of(job.urgency());

  /** The priority, if it is known without asking anyone. */
  OptionalLong known(Job job);

  /**
   * Asks for a priority that is not known, once the job is durable. It must return at once, and
   * answer with a {@code Report.Priority}. Until then the job waits in PRIORITY.
   */
  default void request(Job job) {}
}
