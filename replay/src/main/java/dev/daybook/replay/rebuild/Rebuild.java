package dev.daybook.replay.rebuild;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.state.State;
import java.io.IOException;

/** The state after some record of a journal. */
public record Rebuild(State state, long seq) {
  public static Rebuild of(StateDirectory dir, Until until) throws IOException {
    State state = new State();
    long seq = 0;
    try (JournalReader reader = JournalReader.open(dir, seq, JournalReader.Mode.ALL_VALID)) {
      for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
        Transaction transaction = Records.decode(record);
        if (!until.includes(record.seq(), state.wallTimeOf(transaction))) {
          break;
        }
        try {
          state.apply(transaction);
        } catch (IllegalEventException e) {
          throw Records.unusable(record, e);
        }
        seq = record.seq();
      }
    }
    return new Rebuild(state, seq);
  }
}
