package dev.daybook.scheduler.core;

import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;

/**
 * Looks after one subject in the background. It follows events to keep its own indexes, and posts
 * what they call for. All that it knows is derived from state, so a crash loses none of its work.
 */
public interface Manager extends Follower {
  /** For {@link #due}: there is work to do at once. */
  Timestamp NOW = Timestamp.EPOCH;

  /** When it is made, once for each job in memory, in the order of their ids. */
  default void recover(Job job) {}

  /** When it next has work, or {@link Timestamp#NEVER}. */
  default Timestamp due() {
    return Timestamp.NEVER;
  }

  /** Does what is due, stopping when {@link Ledger#isFull}. What it posts is one record. */
  default void work() {}
}
