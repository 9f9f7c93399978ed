package dev.daybook.replay.simulate;

import dev.daybook.journal.Journal;
import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The world of a simulation: a clock that jumps, and a log that keeps nothing unless asked to. */
final class VirtualPorts implements Clock, Log, JobExecutor {
  private final @Nullable Journal journal;
  private Timestamp now;
  private long seq;

  VirtualPorts(Timestamp start, @Nullable Journal journal) {
    this.now = start;
    this.journal = journal;
  }

  void jumpTo(Timestamp time) {
    now = time;
  }

  long lastSeq() {
    return seq;
  }

  @Override
  public Timestamp wall() {
    return now;
  }

  @Override
  public long monotonicMicros() {
    return now.micros();
  }

  @Override
  public Room room() {
    return Room.PLENTY;
  }

  @Override
  public long append(ByteBuffer payload) {
    if (journal != null) {
      if (journal.room() != Journal.Room.PLENTY) {
        throw new UncheckedIOException(
            new IOException(
                "cannot write the journal: " + journal.shortage().orElse("a sync failed")));
      }
      journal.append(payload);
    }
    return ++seq;
  }

  @Override
  public SecretsRef store(byte[] secrets) {
    throw onlySimulated();
  }

  @Override
  public void start(Job job) {
    throw onlySimulated();
  }

  @Override
  public void terminate(Job job) {
    throw onlySimulated();
  }

  @Override
  public void signal(Job job, int signal) {
    throw onlySimulated();
  }

  @Override
  public void suspend(Job job) {
    throw onlySimulated();
  }

  @Override
  public void resume(Job job) {
    throw onlySimulated();
  }

  @Override
  public void forget(Job job) {}

  private static IllegalStateException onlySimulated() {
    return new IllegalStateException("a simulation has no real job");
  }
}
