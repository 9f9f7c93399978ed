package dev.daybook.scheduler.port;

import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.config.ScriptConfig;
import dev.daybook.statemachine.format.IdSet;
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
    EPILOG,
    HOUSEKEEPING;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    public @Nullable ScriptConfig settingsIn(DispatchConfig config) {
      return switch (this) {
        case PROLOG -> config.prolog();
        case EPILOG -> config.epilog();
        case HOUSEKEEPING -> config.housekeeping();
      };
    }

    /** Housekeeping begins only once its job is over. */
    public Phase phaseOf(Job job) {
      return switch (this) {
        case PROLOG -> job.prolog();
        case EPILOG -> job.epilog();
        case HOUSEKEEPING -> Phase.NOT_BEGUN;
      };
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
   * Runs a job's housekeeping on some of its ranks or, if it was ever begun there, finds it again.
   * Each rank is answered for, by {@code Report.Housekept}.
   */
  default void runHousekeeping(Job job, IdSet ranks) {
    throw new IllegalStateException("there is no housekeeping");
  }

  default void signalHousekeeping(Job job, IdSet ranks, int signal) {
    throw new IllegalStateException("there is no housekeeping");
  }

  /** Says that the end of a script is durable, so it will not be asked about again. */
  default void forgetScript(Job job, Script script) {}

  /** The id of a user that the configuration names. It is asked only as that is taken up. */
  default OptionalLong userid(String name) {
    return name.matches("\\d{1,10}") ? OptionalLong.of(Long.parseLong(name)) : OptionalLong.empty();
  }
}
