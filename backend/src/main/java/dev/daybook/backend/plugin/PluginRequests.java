package dev.daybook.backend.plugin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Fields;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one plugin has yet to answer. It outlives the plugin's {@link PluginRun}s. The engine adds
 * to it without a lock; the methods here are called with its monitor held, unless they say
 * otherwise.
 */
interface PluginRequests {
  /** Counts the next question as sent. Its JSON is built later, outside the monitor. */
  @Nullable Supplier<ObjectNode> next();

  /** Passes an answer to the engine, or throws {@code FormatException} if it is nonsense. */
  void answer(Fields answer);

  boolean isEmpty();

  /** Asked several times in each timeout. */
  boolean isOverdue(Duration timeout);

  /** There is no plugin to answer. Called when a run ends, and often until the next begins. */
  void pluginIsDown(String problem);

  /** Follows each answer, without the monitor, and may block to slow the plugin down. */
  default void pace() {}

  /** Precedes each restart and recurs during a run, without the monitor. It may block. */
  default void dropObsolete() {}
}
