package dev.daybook.backend.monitor.metrics;

import dev.daybook.journal.LastBeat;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.LiveState;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.replay.tail.EventTail;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.util.function.Consumer;

/** The job and node metrics from the journal alone, which stay up when the backend is down. */
public final class JournalMetrics implements AutoCloseable {
  private final Meters meters = new Meters();
  private final StateGauges gauges = new StateGauges(meters);
  private final EventMetrics events = new EventMetrics(meters);
  private final LiveState follower;
  private final BankMetrics banks;
  private final StateDirectory dir;

  /**
   * Returns once it has caught up. What it has read by then is not counted, or rates would jump.
   */
  public JournalMetrics(StateDirectory dir, Consumer<String> warnings) throws IOException {
    follower = new LiveState(dir, warnings);
    while (follower.advance(Observer.NONE)) {}
    this.dir = dir;
    banks = new BankMetrics(meters, follower.state());
  }

  /** Follows the journal until the thread is interrupted, or it cannot be read. */
  public void follow() throws IOException, InterruptedException {
    Observer counter =
        new Observer() {
          @Override
          public void onJob(Job before, Job after, JobEvent event) {
            events.onJob(follower.state().time(), before, after, event);
            banks.onJob(follower.state().time(), before, after);
          }
        };
    while (true) {
      if (!advance(counter)) {
        Thread.sleep(EventTail.POLL_INTERVAL.toMillis());
      }
    }
  }

  private synchronized boolean advance(Observer observer) throws IOException {
    return follower.advance(observer);
  }

  /** Any thread. */
  public synchronized String scrape() {
    gauges.update(follower.state());
    banks.advanceTo(new Timestamp(LastBeat.read(dir).map(LastBeat::journalMicros).orElse(0L)));
    gauges.set(
        "journal.last.record.timestamp.seconds",
        "The time of the last record read",
        follower.state().clock().toWall(follower.state().time()).seconds());
    return meters.scrape();
  }

  @Override
  public void close() throws IOException {
    meters.close();
    follower.close();
  }
}
