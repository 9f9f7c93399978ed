package dev.daybook.replay.why;

import dev.daybook.replay.simulate.Projection;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * When a pending job should start, and what would start it sooner.
 *
 * @param start {@link Timestamp#NEVER} if that cannot be foreseen
 */
public record Outlook(Timestamp start, List<String> advice) {
  /** Estimates that differ by less are the same. */
  private static final Duration NOTICEABLE = Duration.ofSeconds(2);

  static Outlook of(State state, Job job, Reason reason, Timestamp now) {
    List<String> advice = new ArrayList<>();
    boolean waitsForAPerson = reason.cause() == Cause.HELD || reason.cause() == Cause.QUEUE_STOPPED;
    Timestamp start = job.estimate();
    if (!waitsForAPerson) {
      start =
          start.equals(Timestamp.NEVER)
              ? Projection.startOf(state, job.id(), now)
              : Timestamp.max(start, now);
      if (!state.reservations().isEmpty()) {
        aboutReservations(state, job, start, now).ifPresent(advice::add);
      }
    }
    aboutCause(state, job, reason, now).ifPresent(advice::add);
    return new Outlook(start, advice);
  }

  private static Optional<String> aboutCause(State state, Job job, Reason reason, Timestamp now) {
    String id = job.id().f58Plain();
    return Optional.ofNullable(
        switch (reason.cause()) {
          case HELD -> "daybook urgency " + id + " default releases it";
          case QUEUE_STOPPED ->
              "the owner can start its queue, or daybook update "
                  + id
                  + " -q NAME moves it to another";
          case LIMIT -> "ending one of the jobs that count against its limit would let it start";
          case NODES_UNAVAILABLE ->
              "the owner can return the nodes to service, or a job that asks for fewer could start";
          case RESOURCES_BUSY, HOUSEKEEPING ->
              job.hold() != null ? null : "a job that asks for less could start sooner";
          case BEHIND_HIGHER_PRIORITY -> backfill(state, job, reason, now);
          case DEPENDENCY, PRIORITY, RESERVATION, RUN_HOOK, BACKEND_DOWN, UNKNOWN -> null;
        });
  }

  private static String backfill(State state, Job job, Reason reason, Timestamp now) {
    Timestamp promised = state.job(reason.jobs().get(0)).estimate();
    return limitWithin(now, promised)
        .map(
            limit ->
                "with a time limit of "
                    + limit
                    + " it would end before the job ahead of it is due: "
                    + update(job, limit))
        .orElse("a higher urgency than that of the job ahead of it would start it");
  }

  /** Compares its start with the one that it would have if there were no reservations. */
  private static Optional<String> aboutReservations(
      State state, Job job, Timestamp start, Timestamp now) {
    Timestamp without = Projection.startWithoutReservations(state, job.id(), now);
    if (!without.plus(NOTICEABLE).isBefore(start)) {
      return Optional.empty();
    }
    Timestamp end =
        job.jobspec().duration().isZero()
            ? Timestamp.NEVER
            : without.plus(job.jobspec().duration());
    String delay = start.equals(Timestamp.NEVER) ? "" : " by " + roughly(without.until(start));
    return state.reservations().values().stream()
        .filter(
            window ->
                window.start().isBefore(end)
                    && window.end().isAfter(without)
                    && !window.users().contains(job.userid()))
        .min(Comparator.comparing(ClusterEvent.Reservation::start))
        .map(
            window ->
                "reservation "
                    + window.name()
                    + " delays it"
                    + delay
                    + limitWithin(without, window.start())
                        .map(
                            limit ->
                                "; with a time limit of "
                                    + limit
                                    + " it would end before that begins: "
                                    + update(job, limit))
                        .orElse(""))
        .or(() -> Optional.of("reservations delay the jobs ahead of it, and so this one" + delay));
  }

  /** In whole minutes, less one for typing the command. */
  private static Optional<String> limitWithin(Timestamp from, Timestamp until) {
    long minutes = from.until(until).toMinutes() - 1;
    return until.equals(Timestamp.NEVER) || minutes < 1
        ? Optional.empty()
        : Optional.of(minutes >= 600 ? minutes / 60 + "h" : minutes + "m");
  }

  private static String roughly(Duration span) {
    long minutes = span.plusSeconds(30).toMinutes();
    return minutes < 2
        ? span.toSeconds() + "s"
        : minutes < 600
            ? minutes + "m"
            : minutes < 4320 ? minutes / 60 + "h" : minutes / 1440 + "d";
  }

  private static String update(Job job, String limit) {
    return "daybook update " + job.id().f58Plain() + " -t " + limit;
  }
}
