package dev.daybook.scheduler.command;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.state.QueueStatus;
import java.util.List;

/**
 * Stops every queue of a copy, whose pending jobs may have run in the original since it was made.
 */
public record StopRestoredQueues() implements Command<List<String>> {
  public static final String REASON =
      "restored from a backup or a replica, so pending jobs may have run since; cancel those, then use daybook queue start";

  @Override
  public List<String> execute(CommandContext context) {
    for (String queue : context.config().queueNames()) {
      QueueStatus status = context.state().queue(queue);
      if (status.isStarted() || status.isStoppedUntilRestart()) {
        context
            .ledger()
            .post(
                new ClusterEvent.QueueChange(
                    ClusterEventType.QUEUE_STOP, queue, REASON, context.ledger().owner()));
      }
    }
    return context.config().queueNames();
  }
}
