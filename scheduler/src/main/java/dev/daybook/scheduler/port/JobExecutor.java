package dev.daybook.scheduler.port;

import dev.daybook.statemachine.job.Job;

/**
 * Runs jobs' processes. The engine calls it only once the reason is durable, and again after a
 * restart, so every method must be idempotent and return at once. It answers with {@code Report}s.
 */
public interface JobExecutor {
  /** Starts a job or, if it was ever started, finds it again and repeats its reports. */
  void start(Job job);

  /** Ends a job, or makes sure that it never starts. */
  void terminate(Job job);

  /**
   * Answers with {@code Report.StillThere}, but first with the job's end if that has come by now.
   */
  void confirm(Job job);

  void signal(Job job, int signal);

  /**
   * Stops every task of a job that has a request to suspend it, and answers with {@code
   * Report.Suspended} once they are seen to be stopped, or cannot be.
   */
  void suspend(Job job);

  /** Lets a job's tasks go on. It does no harm to ones that were not stopped. */
  void resume(Job job);

  /** Drops what it keeps of a purged job, such as its output. It may be one that it never ran. */
  void forget(Job job);
}
