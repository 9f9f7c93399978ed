package dev.daybook.backend.kvs;

import static java.util.Objects.requireNonNull;

import dev.daybook.backend.broker.Broker;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the KVS may lack at a start: whatever the journal has after the mark that was committed with
 * the last writes. A KVS that has gone back to a checkpoint has taken its mark back with it.
 *
 * @param seq the record that the jobs are as of
 */
public record Arrears(List<Job> jobs, Set<JobId> purged, long seq) {
  private record Durable(Jobs jobs, long seq) {}

  /** Waits for the engine and for Flux, and reads the journal, so it may take a while. */
  public static Arrears find(Kvs kvs, StateDirectory dir, EngineThread engine) throws IOException {
    Durable now =
        engine
            .execute(context -> new Durable(context.state().cutJobs(), context.ledger().lastSeq()))
            .join();
    Jobs jobs = now.jobs();
    long seq = now.seq();
    long mark =
        Broker.await("read Flux's KVS", kvs.lookup(KvsMirror.MARK))
            .filter(text -> text.matches("\\d{1,18}"))
            .map(Long::parseLong)
            .orElse(-1L);
    // A mark beyond the journal's end is from before a backup was restored.
    if (mark > seq || mark < JournalReader.firstSeq(dir) - 1) {
      return new Arrears(jobs.stream().toList(), Set.of(), seq);
    }
    Set<JobId> touched = new HashSet<>();
    Set<JobId> purged = new HashSet<>();
    try (JournalReader reader = JournalReader.open(dir, mark, JournalReader.Mode.DURABLE)) {
      for (long read = mark; read < seq; read++) {
        for (Entry entry : Records.decode(requireNonNull(reader.next())).entries()) {
          if (entry instanceof Entry.OfJob ofJob) {
            (ofJob.event().type() == JobEventType.PURGE ? purged : touched).add(ofJob.id());
          }
        }
      }
    }
    return new Arrears(
        jobs.stream().filter(job -> job.state().isActive() || touched.contains(job.id())).toList(),
        purged,
        seq);
  }
}
