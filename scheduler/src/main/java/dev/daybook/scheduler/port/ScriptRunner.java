package dev.daybook.scheduler.port;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.job.Job;

/**
 * Runs a site's scripts. The engine calls it only once the reason is durable. Each method returns
 * at once, and the answer comes as a {@code Report}.
 */
public interface ScriptRunner {
  /**
   * Runs a prolog or epilog or, if it was ever begun, finds it again. Always answered, by {@code
   * Report.ScriptEnded}.
   */
  void runScript(Job job, SiteScript script);

  /** Ends a script that was given to {@link #runScript}. Its end is still reported. */
  void killScript(Job job, SiteScript script);

  /**
   * Runs a job's housekeeping on some of its ranks or, if it was ever begun there, finds it again.
   * Each rank is answered for, by {@code Report.Housekept}.
   */
  void runHousekeeping(Job job, IdSet ranks);

  void signalHousekeeping(Job job, IdSet ranks, int signal);

  /** Says that the end of a script is durable, so the engine will not ask about it again. */
  default void forgetScript(Job job, SiteScript script) {}
}
