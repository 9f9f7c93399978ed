package dev.daybook.replay.rebuild;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;

/** Watches a fold. After an event, {@link State#time} is that event's time. */
public interface Observer {
  Observer NONE = new Observer() {};

  /** The state that the fold begins with. It is the same object, changing, in all that follows. */
  default void begin(State state) {}

  /** Before a record that has this time. The state is still that of the record before. */
  default void beforeRecord(Timestamp time) {}

  /** After a job's event. On {@code submit}, both jobs are the same. */
  default void onJob(Job before, Job after, JobEvent event) {}

  default void onCluster(ClusterEvent event) {}

  /** After the last event of a record. */
  default void onRecord() {}

  /**
   * The number of the last record that the state includes: after {@link #begin}, and after each
   * record.
   */
  default void atRecord(long seq) {}

  static Observer both(Observer first, Observer second) {
    return new Observer() {
      @Override
      public void begin(State state) {
        first.begin(state);
        second.begin(state);
      }

      @Override
      public void beforeRecord(Timestamp time) {
        first.beforeRecord(time);
        second.beforeRecord(time);
      }

      @Override
      public void onJob(Job before, Job after, JobEvent event) {
        first.onJob(before, after, event);
        second.onJob(before, after, event);
      }

      @Override
      public void onCluster(ClusterEvent event) {
        first.onCluster(event);
        second.onCluster(event);
      }

      @Override
      public void onRecord() {
        first.onRecord();
        second.onRecord();
      }

      @Override
      public void atRecord(long seq) {
        first.atRecord(seq);
        second.atRecord(seq);
      }
    };
  }
}
