package dev.daybook.replay.usage;

import dev.daybook.journal.HistorySummary;
import dev.daybook.replay.rebuild.Observer;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;

/**
 * Follows a fold, and charges each job as it becomes inactive. So a job that is purged later has
 * been counted.
 */
final class UsageMeter implements Observer {
  private final UsageSink sink;
  private State state = new State();
  private Timestamp began = Timestamp.EPOCH;
  private long afterSeq = -1;
  private long lastSeq;

  UsageMeter(UsageSink sink) {
    this.sink = sink;
  }

  @Override
  public void begin(State start) {
    state = start;
    began = start.clock().toWall(start.time());
  }

  @Override
  public void atRecord(long seq) {
    afterSeq = afterSeq < 0 ? seq : afterSeq;
    lastSeq = seq;
  }

  @Override
  public void onJob(Job before, Job after, JobEvent event) {
    if (event.type() == JobEventType.CLEAN) {
      sink.job(Charge.of(after, state.time()));
    }
  }

  void chargeActiveJobs(Timestamp now) {
    state.jobs().stream()
        .filter(job -> job.state().isRunning())
        .forEach(job -> sink.job(Charge.of(job, now)));
  }

  /** The date of the state that the fold began with. */
  Timestamp began() {
    return began;
  }

  HistorySummary.Span span() {
    return new HistorySummary.Span(afterSeq, lastSeq);
  }
}
