package dev.daybook.scheduler.command;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.state.Housekeeping;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Signals the housekeeping that follows one job or, without an id, all. Replies with how many.
 *
 * @param ranks null for all
 */
public record SignalHousekeeping(
    Caller caller, @Nullable JobId job, @Nullable IdSet ranks, int signal)
    implements Command<Integer> {
  @Override
  public Integer execute(CommandContext context) {
    caller.requireOwner();
    List<Housekeeping> chosen =
        context.state().housekeeping().values().stream()
            .filter(each -> job == null || each.job().equals(job))
            .toList();
    chosen.forEach(
        each -> context.housekeeper().signal(each, ranks == null ? each.running() : ranks, signal));
    return chosen.size();
  }
}
