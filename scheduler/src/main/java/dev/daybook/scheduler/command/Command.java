package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Ledger;

/**
 * A request to change the state, which runs on the engine's thread. These, the {@link Report}s and
 * the managers' own work are all that posts an event.
 */
public sealed interface Command<R>
    permits AddMemo,
        AlignInstance,
        AlignNodes,
        ChangeNodes,
        ChangeQueue,
        PostEvent,
        Purge,
        PurgeOne,
        Raise,
        RaiseMany,
        Reserve,
        RestartQueues,
        Resume,
        SetUrgency,
        Signal,
        SignalHousekeeping,
        SignalMany,
        SkipEpilogs,
        StopRestoredQueues,
        Submit,
        Suspend,
        Unreserve,
        Update {
  /** The most jobs that one command acts on. A caller with more sends several commands. */
  int BATCH_SIZE = Ledger.BATCH_EVENTS;

  /**
   * Returns the reply, which the engine holds back until what it rests on is durable.
   *
   * @throws Rejection only before anything is posted
   */
  R execute(CommandContext context);
}
