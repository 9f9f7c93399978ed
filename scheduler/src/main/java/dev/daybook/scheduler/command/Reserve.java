package dev.daybook.scheduler.command;

import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.plan.Span;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.ResourceGraph;
import dev.daybook.statemachine.state.StateView;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds nodes for a maintenance window.
 *
 * @param name null to have one made up
 * @param start on the wall clock, as is the end
 * @param users those whose jobs may run in it
 */
public record Reserve(
    Caller caller,
    @Nullable String name,
    String targets,
    Timestamp start,
    Timestamp end,
    List<Long> users,
    String reason)
    implements Command<Reserve.Added> {
  /** The reservation's name, and the running jobs that may run into it, which are left alone. */
  public record Added(String name, List<JobId> inTheWay) {}

  private static final int MAX_RESERVATIONS = 1024;
  private static final int MAX_USERS = 1024;
  private static final Pattern NAME = Pattern.compile("[\\w.-]{1,64}");

  @Override
  public Added execute(CommandContext context) {
    caller.requireOwner();
    StateView state = context.state();
    String chosen = name != null ? name : unusedName(state);
    check(state, chosen);
    ResourceGraph graph = state.resources();
    IdSet ranks = ChangeNodes.resolve(graph, targets);
    Timestamp from = Timestamp.max(start.minus(state.clockOffset()), context.ledger().now());
    Timestamp until = end.minus(state.clockOffset());
    if (!until.isAfter(from) || !until.isBefore(Span.SOME_DAY)) {
      throw Rejection.invalid("end: expected a time after the start and after now");
    }
    context
        .ledger()
        .post(
            new ClusterEvent.Reservation(
                chosen,
                graph.nodelist(ranks),
                from,
                until,
                List.copyOf(users),
                reason,
                caller.userid()));
    return new Added(
        chosen,
        ranks.stream()
            .boxed()
            .flatMap(rank -> graph.node(rank).jobs().stream())
            .distinct()
            .sorted()
            .map(state::job)
            .filter(
                job ->
                    job.state() == JobState.RUN
                        && job.expiration().isAfter(from)
                        && !users.contains(job.userid()))
            .map(Job::id)
            .toList());
  }

  private static String unusedName(StateView state) {
    int number = 1;
    while (state.reservations().containsKey("maintenance-" + number)) {
      number++;
    }
    return "maintenance-" + number;
  }

  private void check(StateView state, String chosen) {
    FreeText.checked("reason", reason);
    if (!NAME.matcher(chosen).matches()) {
      throw Rejection.invalid("name: expected 1 to 64 letters, digits or characters of _.-");
    }
    if (state.reservations().containsKey(chosen)) {
      throw new Rejection(
          Rejection.Kind.CONFLICT, "there is a reservation named " + chosen + " already");
    }
    if (state.reservations().size() >= MAX_RESERVATIONS || users.size() > MAX_USERS) {
      throw Rejection.invalid(
          "there may be " + MAX_RESERVATIONS + " reservations, for " + MAX_USERS + " users each");
    }
  }
}
