package dev.daybook.replay.simulate;

import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** The world of a simulation: a clock that jumps, and a log that keeps nothing itself. */
final class VirtualPorts implements Clock, Log, JobExecutor {
  private final Consumer<ByteBuffer> records;
  private Timestamp now;
  private long seq;

  VirtualPorts(Timestamp start, Consumer<ByteBuffer> records) {
    this.now = start;
    this.records = records;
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
    records.accept(payload);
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
  public void confirm(Job job) {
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
