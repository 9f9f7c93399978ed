package dev.daybook.backend.plugin;

import java.util.function.Consumer;

/**
 * A run hook as a Java service. One thread of its own makes it, calls it and, if it is {@link
 * AutoCloseable}, closes it. After a fault that thread is interrupted and a new one is made.
 */
public interface RunHook {
  /**
   * Must call one of {@code accept} and {@code refuse} once, now or later, from any thread.
   *
   * @param job the JSON object that a command would read
   * @param refuse takes the reason
   */
  void decide(String job, Runnable accept, Consumer<String> refuse) throws Exception;
}
