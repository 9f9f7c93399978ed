package dev.daybook.replay.rebuild;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.LastBeat;
import dev.daybook.journal.Snapshot;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.codec.TransactionReader;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.Event;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * How a history's times relate to the wall clock, and how far it is known.
 *
 * @param end its last record or, if that is later, its backend's last sign of life
 */
public record HistoryExtent(ClockOffsets clock, Timestamp end) {

  /** Reads the newest snapshot's head and the records after it. Damage is for a fold to report. */
  static HistoryExtent of(StateDirectory dir) throws IOException {
    for (Snapshot snapshot : Snapshot.list(dir)) {
      List<State> head = new ArrayList<>();
      try {
        snapshot.read(
            chunk -> {
              if (head.isEmpty()) {
                head.add(StateCodec.readHead(chunk));
              }
            });
      } catch (IOException | FormatException unusable) {
        continue;
      }
      if (!head.isEmpty()) {
        return readOn(dir, snapshot.seq(), head.get(0));
      }
    }
    return readOn(dir, 0, new State());
  }

  private static HistoryExtent readOn(StateDirectory dir, long afterSeq, State head) {
    ClockOffsets clock = head.clock();
    Timestamp end = head.time();
    TransactionReader transactions = new TransactionReader();
    try (JournalReader reader = JournalReader.open(dir, afterSeq, JournalReader.Mode.ALL_VALID)) {
      for (JournalRecord record; (record = reader.next()) != null; ) {
        Transaction transaction = Records.decode(transactions, record);
        if (!transaction.entries().isEmpty()) {
          end = Timestamp.max(end, transaction.timeOf(transaction.entries().size() - 1));
          clock = after(clock, transaction.time(), transaction.entries().get(0).event());
        }
      }
    } catch (IOException damage) {
      return new HistoryExtent(clock, end);
    }
    return new HistoryExtent(
        clock,
        Timestamp.max(
            end, new Timestamp(LastBeat.read(dir).map(LastBeat::journalMicros).orElse(0L))));
  }

  /** The offset only ever changes with the first event of a record. */
  private static ClockOffsets after(ClockOffsets clock, Timestamp time, Event first) {
    if (first instanceof ClusterEvent.Restart restart) {
      return clock.after(time, restart.clockOffset());
    }
    return first instanceof ClusterEvent.ClockStep step ? clock.after(time, step.offset()) : clock;
  }
}
