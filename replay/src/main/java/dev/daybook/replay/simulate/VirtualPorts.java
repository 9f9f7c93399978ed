package dev.daybook.replay.simulate;

import dev.daybook.scheduler.port.Clock;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.port.Ports;
import dev.daybook.scheduler.port.PrioritySource;
import dev.daybook.scheduler.port.RunHookPort;
import dev.daybook.scheduler.port.ScriptRunner;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.scheduler.port.UserDirectory;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** The world of a simulation: a clock that jumps, and a log that keeps nothing itself. */
final class VirtualPorts implements Clock, Log, JobExecutor, ScriptRunner {
  private final Consumer<ByteBuffer> records;
  private Timestamp now;
  private long seq;

  VirtualPorts(Timestamp start, Consumer<ByteBuffer> records) {
    this.now = start;
    this.records = records;
  }

  /** Ports for an engine whose configuration has no run hook. Its memory is not limited. */
  Ports with(
      JobExecutor executor, ScriptRunner scripts, PrioritySource priorities, UserDirectory users) {
    RunHookPort noHook =
        (job, call) -> {
          throw new IllegalStateException("a simulation has no run hook");
        };
    return new Ports(this, this, executor, scripts, priorities, noHook, users, 0, Long.MAX_VALUE);
  }

  /** Ports for an engine that has only simulated jobs, and none of a site's own code. */
  Ports with(UserDirectory users) {
    return with(
        this,
        this,
        job -> {
          throw new IllegalStateException("a simulation has no priority plugin");
        },
        users);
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

  @Override
  public void runScript(Job job, SiteScript script) {
    throw onlySimulated();
  }

  @Override
  public void killScript(Job job, SiteScript script) {
    throw onlySimulated();
  }

  @Override
  public void runHousekeeping(Job job, IdSet ranks) {
    throw onlySimulated();
  }

  @Override
  public void signalHousekeeping(Job job, IdSet ranks, int signal) {
    throw onlySimulated();
  }

  private static IllegalStateException onlySimulated() {
    return new IllegalStateException("a simulation has no real job or script");
  }
}
