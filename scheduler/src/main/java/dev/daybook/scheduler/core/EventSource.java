package dev.daybook.scheduler.core;

import dev.daybook.statemachine.state.StateView;

/** The ledger, for those who follow it and may not post. Only for the engine's thread. */
public interface EventSource {
  StateView state();

  /** The number of the last record that was appended, whether or not it is durable yet. */
  long lastSeq();

  /** The follower is told of every event from now on, also after a reload. */
  void addFollower(Follower follower);

  /** Runs an effect once all that has been posted so far is durable. */
  void afterCommit(Runnable effect);
}
