package dev.daybook.bench.micro;

import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Rebuild;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.statemachine.codec.TransactionWriter;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import dev.daybook.statemachine.jobspec.Submission;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Events a second from a journal's files into a state: read, checked, decoded and applied. They are
 * the whole lives of one-core jobs on 1,000 nodes. Each submission is a record of its own, and the
 * other events come in batches, as they do from a busy backend.
 */
@State(Scope.Thread)
// The young generation and the inlining that bin/daybook asks for.
@Fork(
    jvmArgsAppend = {
      "-XX:MaxTenuringThreshold=0",
      "-XX:NewSize=16m",
      "-XX:MaxNewSize=64m",
      "-XX:FreqInlineSize=100",
      "-XX:InlineSmallCode=1000",
      "-XX:MaxInlineLevel=9"
    })
@SuppressWarnings("NullAway.Init") // JMH calls the setup method.
public class Replay {
  private static final int NODES = 1000;
  private static final int CORES = 48;
  private static final int BATCH_JOBS = 250;
  static final int EVENTS_IN_A_LIFE = 10;
  private static final Jobspec JOBSPEC =
      Submission.parse(
              Json.parse(
                  """
                  {"version": 1, "resources": [
                    {"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}],
                   "tasks": [{"command": ["app"], "slot": "task", "count": {"per_slot": 1}}],
                   "attributes": {"system": {"duration": 0, "cwd": "/tmp"}}}
                  """))
          .jobspec();

  @Param("" + Micro.REPLAYED_JOBS)
  int jobs;

  private final TransactionWriter record = new TransactionWriter();
  private Timestamp now = Timestamp.ofSeconds(1.8e9);
  private Scratch scratch;
  private SyncedJournal journal;

  @Benchmark
  public Rebuild wholeLives() throws IOException {
    Rebuild rebuild = Rebuild.of(new StateDirectory(scratch.path()), Until.END);
    if (rebuild.state().eventsApplied() != 1 + (long) jobs * EVENTS_IN_A_LIFE) {
      throw new IllegalStateException("replayed " + rebuild.state().eventsApplied() + " events");
    }
    return rebuild;
  }

  @Setup
  public void write() throws IOException {
    scratch = Scratch.create();
    journal = new SyncedJournal(new StateDirectory(scratch.path()));
    var traits =
        new Inventory.Traits(
            IdSet.range(0, CORES - 1), IdSet.EMPTY, IdSet.EMPTY, 0, "", List.of(), false);
    List<Inventory.Host> hosts =
        IntStream.range(0, NODES).mapToObj(n -> new Inventory.Host(n, "n" + n, traits)).toList();
    record.add(now, new ClusterEvent.ResourceDefine(new Inventory(hosts)));
    commit();
    for (int first = 0; first < jobs; first += BATCH_JOBS) {
      live(first);
    }
    journal.close();
  }

  private void live(int first) throws IOException {
    for (int job = first; job < first + BATCH_JOBS; job++) {
      record.add(now, new JobId(job), new JobEvent.Submit(1000, 16, 0, JOBSPEC, null, -1, null));
      record.add(now, new JobId(job), JobEvent.Plain.VALIDATE);
      commit();
    }
    batch(first, job -> List.of(JobEvent.Plain.DEPEND));
    batch(first, job -> List.of(new JobEvent.Priority(16)));
    batch(first, job -> List.of(new JobEvent.Alloc(oneCore(job))));
    batch(first, job -> List.of(JobEvent.Plain.START));
    batch(first, job -> List.of(new JobEvent.Finish(0), JobEvent.Release.ALL));
    batch(first, job -> List.of(JobEvent.Plain.FREE, JobEvent.Plain.CLEAN));
  }

  private ResourceSet oneCore(int job) {
    int rank = job / CORES % NODES;
    var share = new ResourceSet.Share(rank, "n" + rank, IdSet.of(job % CORES), IdSet.EMPTY, 0);
    return new ResourceSet(List.of(share), 1, Map.of(), now, Timestamp.NEVER);
  }

  private void batch(int first, IntFunction<List<JobEvent>> events) throws IOException {
    for (int job = first; job < first + BATCH_JOBS; job++) {
      for (JobEvent event : events.apply(job)) {
        record.add(now, new JobId(job), event);
      }
    }
    commit();
  }

  private void commit() throws IOException {
    journal.append(record.finish(Duration.ZERO));
    now = now.plus(Duration.ofNanos(50_000));
  }

  @TearDown
  public void delete() throws IOException {
    scratch.close();
  }
}
