package dev.daybook.scheduler.port;

import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Phase;
import java.util.Locale;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A site's own code. The engine calls it only once the reason is durable, and never waits for it:
 * each method returns at once, and the answer comes as a {@code Report}.
 */
public interface Plugins {
  enum Script {
    PROLOG,
    EPILOG;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    public DispatchConfig.@Nullable Script settingsIn(DispatchConfig config) {
      return this == PROLOG ? config.prolog() : config.epilog();
    }

    public Phase phaseOf(Job job) {
      return this == PROLOG ? job.prolog() : job.epilog();
    }
  }

  /** For a configuration that has no plugins, and knows its users by number. */
  Plugins NONE = new Plugins() {};

  /** Answered by {@code Report.Priority}, at any time and again later. */
  default void requestPriority(Job job) {
    throw new IllegalStateException("there is no priority plugin");
  }

  /**
   * Asks the run hook about the job's hold. Every call must be answered by a {@code
   * Report.HookAnswer} with its number: by a refusal, if the hook hangs, dies or writes nonsense.
   */
  default void askHook(Job job, long call) {
    throw new IllegalStateException("there is no run hook");
  }

  /**
   * Runs a prolog or epilog or, if it was ever begun, finds it again. Always answered, by {@code
   * Report.ScriptEnded}.
   */
  default void runScript(Job job, Script script) {
    throw new IllegalStateException("there is no " + script.label());
  }

  /** Ends one that was given to {@link #runScript}. It is still answered. */
  default void killScript(Job job, Script script) {
    throw new IllegalStateException("there is no " + script.label());
  }

  /**
   * The id of a user that the configuration names. It is asked only at the start, and may block.
   */
  default OptionalLong userid(String name) {
    return name.matches("\\d{1,10}") ? OptionalLong.of(Long.parseLong(name)) : OptionalLong.empty();
  }
}
