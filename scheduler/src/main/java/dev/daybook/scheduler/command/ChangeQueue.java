package dev.daybook.scheduler.command;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.state.QueueStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts, stops, enables or disables one queue or, without a name, all. Replies with the names. */
public record ChangeQueue(
    Caller caller, ClusterEventType change, @Nullable String name, String reason)
    implements Command<List<String>> {
  @Override
  public List<String> execute(CommandContext context) {
    caller.requireOwner();
    FreeText.checked("reason", reason);
    List<String> queues =
        name == null
            ? context.config().queueNames()
            : List.of(context.admission().queues().queueNamed(name).name());
    for (String queue : queues) {
      // A passing stop must not take the place of one that is to last.
      if (context.state().queue(queue).isStarted() || !reason.endsWith(QueueStatus.UNTIL_RESTART)) {
        context.ledger().post(new ClusterEvent.QueueChange(change, queue, reason, caller.userid()));
      }
    }
    return queues;
  }
}
