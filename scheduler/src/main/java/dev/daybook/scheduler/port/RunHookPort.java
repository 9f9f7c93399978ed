package dev.daybook.scheduler.port;

import dev.daybook.statemachine.job.Job;

/** A site's run hook, as the engine sees it. */
@FunctionalInterface
public interface RunHookPort {
  /**
   * Asks about the resources that are held for a job, and returns at once. Every call must be
   * answered by a {@code Report.HookAnswer} with its number: by a refusal, if the hook hangs, dies
   * or writes nonsense.
   */
  void askHook(Job job, long call);
}
