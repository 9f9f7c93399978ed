package dev.daybook.replay.rebuild;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The state after some record of a journal.
 *
 * @param snapshot where the fold began, unless at the first record
 * @param replayedBytes the size of the records that were folded
 */
public record Rebuild(State state, long seq, @Nullable Snapshot snapshot, long replayedBytes) {
  /** Starts from the nearest snapshot that can be used, and logs those that cannot. */
  public static Rebuild of(StateDirectory dir, Until until) throws IOException {
    return of(dir, until, LoggerFactory.getLogger(Rebuild.class)::warn);
  }

  public static Rebuild of(StateDirectory dir, Until until, Consumer<String> warnings)
      throws IOException {
    return Start.nearest(dir, until, warnings).advance(dir, until, job -> {});
  }

  /** Folds in the records that follow, and shows each job that they purge. It spends this one. */
  Rebuild advance(StateDirectory dir, Until until, Consumer<Job> purged) throws IOException {
    long last = seq;
    long bytes = replayedBytes;
    try (JournalReader reader = JournalReader.open(dir, seq, JournalReader.Mode.ALL_VALID)) {
      while (last < until.seq()) {
        JournalRecord record = reader.next();
        if (record == null) {
          break;
        }
        int size = record.payload().remaining();
        Transaction transaction = Records.decode(record);
        if (!until.includes(record.seq(), state.wallTimeOf(transaction))) {
          break;
        }
        try {
          apply(transaction, purged);
        } catch (IllegalEventException e) {
          throw Records.unusable(record, e);
        }
        last = record.seq();
        bytes += size;
      }
    }
    return new Rebuild(state, last, snapshot, bytes);
  }

  private void apply(Transaction transaction, Consumer<Job> purged) {
    for (Entry entry : transaction.entries()) {
      if (entry instanceof Entry.OfJob ofJob) {
        Job job = state.apply(transaction.time(), ofJob.id(), ofJob.event());
        if (ofJob.event().type() == JobEventType.PURGE) {
          purged.accept(job);
        }
      } else {
        state.apply(transaction.time(), ((Entry.OfCluster) entry).event());
      }
    }
  }
}
