package dev.daybook.replay.rebuild;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * A state that keeps up with the durable records of a journal, from any process. For one thread.
 */
public final class LiveState implements AutoCloseable {
  private final State state;
  private final JournalReader reader;

  public LiveState(StateDirectory dir, Consumer<String> warnings) throws IOException {
    Rebuild start = ReplayStart.nearest(dir, Until.END, ClockOffsets.NONE, warnings);
    this.state = start.state();
    this.reader = JournalReader.open(dir, start.seq(), JournalReader.Mode.DURABLE);
  }

  /** Goes on from a state that has been read up to a record. */
  public LiveState(StateDirectory dir, State state, long seq) throws IOException {
    this.state = state;
    this.reader = JournalReader.open(dir, seq, JournalReader.Mode.DURABLE);
  }

  public State state() {
    return state;
  }

  /** Applies the next record, and says whether there was one. */
  public boolean advance(Observer observer) throws IOException {
    JournalRecord record = reader.next();
    if (record != null) {
      Rebuild.apply(state, Records.decode(record), observer);
    }
    return record != null;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
