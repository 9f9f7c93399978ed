package dev.daybook.backend.attached.kvs;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.journal.StateDirectory;
import dev.daybook.scheduler.query.EngineView;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Jobs;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/**
 * What the KVS may lack at a start.
 *
 * @param seq the record that the jobs are as of
 * @param queues their part of the {@link JobManagerCheckpoint}
 */
public record PendingKvsWrites(
    List<Job> jobs, Set<JobId> purged, long seq, JobId lastId, ArrayNode queues) {
  private record Durable(Jobs jobs, long seq, JobId lastId, ArrayNode queues) {
    Durable(EngineView view) {
      this(
          view.state().cutJobs(),
          view.lastSeq(),
          view.state().lastId(),
          JobManagerCheckpoint.queuesOf(view.state()));
    }
  }

  /** Waits for the engine and for Flux, and reads the journal, so it may take a while. */
  public static PendingKvsWrites find(Kvs kvs, StateDirectory dir, EngineThread engine)
      throws IOException {
    Durable now = engine.ask(Durable::new).join();
    UnmirroredChanges since = UnmirroredChanges.find(kvs, dir, now.seq);
    List<Job> jobs =
        now.jobs.stream()
            .filter(
                job ->
                    !since.isKnown()
                        || job.state().isActive()
                        || since.touched().contains(job.id()))
            .toList();
    return new PendingKvsWrites(jobs, since.purged(), now.seq, now.lastId, now.queues);
  }

  /** Leaves out jobs that have just been read from the KVS. */
  public PendingKvsWrites without(Set<JobId> adopted) {
    return new PendingKvsWrites(
        jobs.stream().filter(job -> !adopted.contains(job.id())).toList(),
        purged,
        seq,
        lastId,
        queues);
  }
}
