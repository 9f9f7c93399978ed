package dev.daybook.scheduler.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.scheduler.fake.FakeLog;
import dev.daybook.scheduler.port.JobExecutor;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Stands outside the engine, remembers what it promised, and holds the journal against that. */
final class Witness {
  private final FakeLog log;
  private final Set<JobId> acknowledged = new HashSet<>();

  /** A second state, built only from the records. */
  private State replayed = new State();

  private long replayedSeq;

  /**
   * The records that gave each job its resources, first called for its end or to give way, and
   * purged it.
   */
  private final Map<JobId, Long> allocatedAt = new HashMap<>();

  private final Map<JobId, Long> doomedAt = new HashMap<>();
  private final Map<JobId, Long> preemptedAt = new HashMap<>();
  private final Map<JobId, Long> purgedAt = new HashMap<>();
  private final Set<JobId> submitted = new HashSet<>();

  /** A future swallows what its callbacks throw. */
  private AssertionError failure;

  Witness(FakeLog log) {
    this.log = log;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  <R> void onReply(CompletableFuture<R> reply, Consumer<R> check) {
    reply.thenAccept(
        value -> {
          try {
            check.accept(value);
          } catch (AssertionError e) {
            failure = e;
          }
        });
  }

  void rethrow() {
    if (failure != null) {
      throw failure;
    }
  }

  void acknowledged(JobId id) {
    Invariants.require(acknowledged.add(id), "an id was acknowledged twice", id);
  }

  /** The state that a start begins with. Every acknowledged job must be in its history. */
  State recover(FakeSnapshots snapshots) {
    replayed = new State();
    replayedSeq = 0;
    allocatedAt.clear();
    doomedAt.clear();
    purgedAt.clear();
    preemptedAt.clear();
    submitted.clear();
    catchUp();
    acknowledged.forEach(
        id -> Invariants.require(submitted.contains(id), "an acknowledged job was lost", id));
    State rebuilt = snapshots.rebuild();
    Invariants.require(
        StateCodec.digest(rebuilt.cut()).equals(StateCodec.digest(replayed.cut())),
        "a snapshot and the tail differ from a full replay to record",
        replayedSeq);
    assertThat(Invariants.describe(rebuilt)).isEqualTo(Invariants.describe(replayed));
    return rebuilt;
  }

  void checkLive(State live) {
    if (catchUp()) {
      Invariants.require(
          StateCodec.digest(live.cut()).equals(StateCodec.digest(replayed.cut())),
          "live state differs from replay after record",
          replayedSeq);
    }
  }

  void checkFullReplay(State live) {
    assertThat(Invariants.describe(log.replay(new State(), 0, log.lastSeq())))
        .isEqualTo(Invariants.describe(live));
  }

  /** Fails if the executor is asked for anything that a crash could still take back. */
  JobExecutor guard(JobExecutor executor) {
    return new JobExecutor() {
      @Override
      public void start(Job job) {
        requireDurable(allocatedAt, job);
        executor.start(job);
      }

      @Override
      public void terminate(Job job) {
        requireDurable(doomedAt, job);
        executor.terminate(job);
      }

      @Override
      public void confirm(Job job) {
        requireDurable(allocatedAt, job);
        executor.confirm(job);
      }

      @Override
      public void signal(Job job, int signal) {
        requireDurable(allocatedAt, job);
        executor.signal(job, signal);
      }

      @Override
      public void suspend(Job job) {
        requireDurable(preemptedAt, job);
        executor.suspend(job);
      }

      @Override
      public void resume(Job job) {
        requireDurable(preemptedAt, job);
        executor.resume(job);
      }

      @Override
      public void forget(Job job) {
        requireDurable(purgedAt, job);
        executor.forget(job);
      }
    };
  }

  private void requireDurable(Map<JobId, Long> reasons, Job job) {
    catchUp();
    Invariants.require(
        reasons.getOrDefault(job.id(), Long.MAX_VALUE) <= log.committed(),
        "an effect left before it was durable",
        job);
  }

  private boolean catchUp() {
    boolean behind = replayedSeq < log.lastSeq();
    while (replayedSeq < log.lastSeq()) {
      Transaction transaction = log.transaction(++replayedSeq);
      Invariants.require(
          !transaction.time().isBefore(replayed.time()), "time went back in record", replayedSeq);
      for (Entry entry : transaction.entries()) {
        Invariants.checkEntry(replayed, entry);
        replayed.apply(new Transaction(transaction.time(), List.of(entry)));
        if (entry instanceof Entry.OfJob ofJob) {
          note(ofJob);
        }
      }
    }
    return behind;
  }

  private void note(Entry.OfJob entry) {
    switch (entry.event().type()) {
      case SUBMIT -> submitted.add(entry.id());
      case PREEMPT -> preemptedAt.putIfAbsent(entry.id(), replayedSeq);
      case PURGE -> purgedAt.put(entry.id(), replayedSeq);
      case ALLOC ->
          Invariants.require(
              allocatedAt.put(entry.id(), replayedSeq) == null,
              "a job was allocated twice",
              entry.id());
      case EXCEPTION -> {
        if (((JobEvent.Raised) entry.event()).isFatal()) {
          doomedAt.putIfAbsent(entry.id(), replayedSeq);
        }
      }
      default -> {}
    }
  }
}
