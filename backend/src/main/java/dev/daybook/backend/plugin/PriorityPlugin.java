package dev.daybook.backend.plugin;

import java.util.function.LongConsumer;

/**
 * A priority plugin as a Java service. One thread of its own makes it, calls it and, if it is
 * {@link AutoCloseable}, closes it. After a fault that thread is interrupted and a new one is made.
 */
public interface PriorityPlugin {
  /**
   * Must give the job a priority, now or later.
   *
   * @param job the JSON object that a command would read
   * @param priority takes 0 to 4294967295, from any thread, at any time and again later
   */
  void prioritize(String job, LongConsumer priority) throws Exception;
}
