package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.Config;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Json;

/**
 * Gives their cores to nodes that Flux had not yet discovered when the engine started. At any other
 * time it does nothing. Replies whether it defined them.
 */
public record DefineNodes(Inventory discovered) implements Command<Boolean> {
  @Override
  public Boolean execute(Context context) {
    if (!context.state().resources().inventory().isUndiscovered()) {
      return false;
    }
    Config config = Config.attached(Json.parse(context.config().json()), discovered);
    context.ledger().post(new ClusterEvent.ResourceDefine(config.inventory()));
    return true;
  }
}
