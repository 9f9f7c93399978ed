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
import dev.daybook.statemachine.state.State;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Holds nodes for a maintenance window. Replies with the running jobs that may run into it, which
 * are left alone.
 *
 * @param start on the wall clock, as is the end
 * @param users those whose jobs may run in it
 */
public record Reserve(
    Caller caller,
    String name,
    String targets,
    Timestamp start,
    Timestamp end,
    List<Long> users,
    String reason)
    implements Command<List<JobId>> {
  private static final int MAX_RESERVATIONS = 1024;
  private static final int MAX_USERS = 1024;
  private static final Pattern NAME = Pattern.compile("[\\w.-]{1,64}");

  @Override
  public List<JobId> execute(Context context) {
    caller.requireOwner();
    State state = context.state();
    check(state);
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
                name,
                graph.nodelist(ranks),
                from,
                until,
                List.copyOf(users),
                reason,
                caller.userid()));
    return ranks.stream()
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
        .toList();
  }

  private void check(State state) {
    Notes.checked("reason", reason);
    if (!NAME.matcher(name).matches()) {
      throw Rejection.invalid("name: expected 1 to 64 letters, digits or characters of _.-");
    }
    if (state.reservations().containsKey(name)) {
      throw new Rejection(
          Rejection.Kind.CONFLICT, "there is a reservation named " + name + " already");
    }
    if (state.reservations().size() >= MAX_RESERVATIONS || users.size() > MAX_USERS) {
      throw Rejection.invalid(
          "there may be " + MAX_RESERVATIONS + " reservations, for " + MAX_USERS + " users each");
    }
  }
}
