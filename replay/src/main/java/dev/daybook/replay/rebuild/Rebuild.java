package dev.daybook.replay.rebuild;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.codec.TransactionReader;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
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
    List<IOException> damage = new ArrayList<>();
    Rebuild rebuild =
        ReplayStart.nearest(dir, until, ClockOffsets.NONE, warnings)
            .advance(
                dir, until, Observer.NONE, (seq, total) -> {}, (seq, cause) -> damage.add(cause));
    if (!damage.isEmpty()) {
      throw damage.get(0);
    }
    return rebuild;
  }

  /** Folds in the records that follow, as far as any damage. It spends this one. */
  @SuppressWarnings("ReferenceEquality") // Without an observer, no job need be found beforehand.
  Rebuild advance(
      StateDirectory dir,
      Until until,
      Observer observer,
      Progress progress,
      BiConsumer<Long, IOException> onDamage) {
    long last = seq;
    long bytes = replayedBytes;
    TransactionReader transactions = new TransactionReader();
    try (JournalReader reader = JournalReader.open(dir, seq, JournalReader.Mode.ALL_VALID)) {
      for (JournalRecord record; last < until.seq() && (record = reader.next()) != null; last++) {
        int size = record.payload().remaining();
        Transaction transaction = Records.decode(transactions, record);
        if (!until.includes(record.seq(), transaction.time())) {
          break;
        }
        try {
          if (observer == Observer.NONE) {
            state.apply(transaction);
          } else {
            apply(state, transaction, observer);
            observer.atRecord(record.seq());
          }
        } catch (IllegalEventException e) {
          throw Records.unusable(record, e);
        }
        bytes += size;
        progress.reached(record.seq(), Math.min(until.seq(), reader.durableSeq()));
      }
    } catch (IOException e) {
      onDamage.accept(last, e);
    }
    return new Rebuild(state, last, snapshot, bytes);
  }

  static void apply(State state, Transaction transaction, Observer observer) {
    observer.beforeRecord(transaction.time());
    for (int index = 0; index < transaction.entries().size(); index++) {
      Entry entry = transaction.entries().get(index);
      if (entry instanceof Entry.OfJob ofJob) {
        Job before = state.jobs().find(ofJob.id());
        Job after = state.apply(transaction.timeOf(index), ofJob.id(), ofJob.event());
        observer.onJob(before == null ? after : before, after, ofJob.event());
      } else {
        ClusterEvent event = ((Entry.OfCluster) entry).event();
        state.apply(transaction.timeOf(index), event);
        observer.onCluster(event);
      }
    }
    observer.onRecord();
  }
}
