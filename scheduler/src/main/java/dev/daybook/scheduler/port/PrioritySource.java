package dev.daybook.scheduler.port;

import dev.daybook.statemachine.job.Job;

/** A site's priority plugin, as the engine sees it. */
@FunctionalInterface
public interface PrioritySource {
  /** Returns at once. The answer is a {@code Report.Priority}, and more may follow later. */
  void requestPriority(Job job);
}
