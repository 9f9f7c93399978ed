package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.FormatException;

/** Ends a maintenance window early, or before it begins. */
public record Unreserve(Caller caller, String name) implements Command<String> {
  @Override
  public String execute(CommandContext context) {
    caller.requireOwner();
    if (!context.state().reservations().containsKey(name)) {
      throw new Rejection(
          Rejection.Kind.NOT_FOUND,
          "no reservation is named " + FormatException.quote(name) + "; see reservation list");
    }
    context.ledger().post(new ClusterEvent.ReservationDelete(name, "deleted", caller.userid()));
    return name;
  }
}
