package dev.daybook.replay.web;

import static java.util.Objects.requireNonNullElse;

import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.replay.why.NodeEvents;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** All that the page shows of a history, gathered as a fold goes by. */
final class Chronicle implements Observer {
  final JobVersions jobs;
  final NodeOutages nodes = new NodeOutages();
  final ServiceOutages services = new ServiceOutages();
  final TimelineMarks marks = new TimelineMarks();
  final NodeEvents nodeEvents = new NodeEvents();

  private final Timestamp since;
  private State state = new State();
  private long seq;
  private @Nullable Timestamp beginning;

  /** EPOCH stands for as early as history is kept. */
  Chronicle(Timestamp since) {
    this.since = since;
    this.jobs = new JobVersions(since);
  }

  /** What a fold is to tell: this, and its parts. */
  Observer observer() {
    return Observer.both(
        Observer.both(Observer.both(this, jobs), Observer.both(nodes, services)),
        Observer.both(marks, nodeEvents));
  }

  @Override
  public void begin(State start) {
    state = start;
  }

  @Override
  public void beforeRecord(Timestamp time) {
    if (beginning == null && !time.isBefore(since)) {
      beginning = isEmpty() ? time : Timestamp.max(since, state.time());
    }
  }

  @Override
  public void atRecord(long reached) {
    seq = reached;
  }

  State state() {
    return state;
  }

  long seq() {
    return seq;
  }

  boolean hasBegun() {
    return beginning != null;
  }

  /**
   * The period that was read. It ends at the time given or, if that is NEVER, with the last record.
   */
  Period period(Timestamp until) {
    Timestamp from = requireNonNullElse(beginning, Timestamp.max(state.time(), since));
    Timestamp to = until.equals(Timestamp.NEVER) || isEmpty() ? state.time() : until;
    return new Period(from, Timestamp.max(from, Timestamp.max(to, state.time())));
  }

  /** A backend's outage is recorded as it ends, which may be after the period has. */
  void lookPast(Timestamp until, History history) throws IOException {
    if (until.equals(Timestamp.NEVER) || history.origin().kind() != Origin.Kind.JOURNAL) {
      return;
    }
    history.read(
        Until.seq(seq),
        Until.seq(seq + 1),
        new Observer() {
          private Timestamp time = Timestamp.EPOCH;

          @Override
          public void beforeRecord(Timestamp next) {
            time = next;
          }

          @Override
          public void onCluster(ClusterEvent event) {
            if (time.isAfter(until) && event instanceof ClusterEvent.Restart restart) {
              services.noteRestart(restart, time);
            }
          }
        });
  }

  private boolean isEmpty() {
    return state.time().equals(Timestamp.EPOCH);
  }
}
