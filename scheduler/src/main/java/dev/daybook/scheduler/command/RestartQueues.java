package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.state.QueueStatus;
import java.util.List;

/** What a restart does to the queues. Attached, it follows each restart of Flux. */
public record RestartQueues() implements Command<List<String>> {
  private static final String REASON = "Automatically stopped due to restart";

  @Override
  public List<String> execute(CommandContext context) {
    post(context.ledger(), context.config());
    return context.config().queueNames();
  }

  /** Undoes the stops that were to last until now or, if the site wants that, stops every queue. */
  public static void post(Ledger ledger, Config config) {
    for (String queue : config.queueNames()) {
      QueueStatus status = ledger.state().queue(queue);
      if (config.stopsQueuesOnRestart() && (status.isStarted() || status.isStoppedUntilRestart())) {
        ledger.post(
            new ClusterEvent.QueueChange(
                ClusterEventType.QUEUE_STOP, queue, REASON, ledger.owner()));
      } else if (status.isStoppedUntilRestart()) {
        ledger.post(
            new ClusterEvent.QueueChange(ClusterEventType.QUEUE_START, queue, "", ledger.owner()));
      }
    }
  }
}
