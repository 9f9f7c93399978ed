package dev.daybook.replay.tail;

import static java.util.Objects.requireNonNull;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads every durable event once, in order, across segments and restarts. For one thread. */
public final class EventTail implements AutoCloseable {
  private final JournalReader reader;
  private Transaction transaction = new Transaction(Timestamp.EPOCH, List.of());
  private long seq;
  private String history = "";
  private int index;

  private EventTail(JournalReader reader) {
    this.reader = reader;
  }

  /** Starts after a cursor or, without one, at the beginning. */
  public static EventTail open(StateDirectory dir, @Nullable Cursor after) throws IOException {
    boolean resumes = after != null && after.seq() > 0;
    EventTail tail =
        new EventTail(
            JournalReader.open(
                dir, after == null ? 0 : Math.max(0, after.seq() - 1), JournalReader.Mode.DURABLE));
    try {
      if (resumes) {
        tail.skipThrough(requireNonNull(after));
      }
      return tail;
    } catch (IOException e) {
      tail.close();
      throw e;
    }
  }

  private void skipThrough(Cursor cursor) throws IOException {
    if (!readRecord() || !(cursor.history().isEmpty() || cursor.history().equals(history))) {
      throw new IOException(
          "cursor "
              + cursor
              + " is not in this journal: it is from another one, or history has forked"
              + " since a backup was restored; start again without a cursor");
    }
    index = (int) Math.min(cursor.index() + 1L, transaction.entries().size());
  }

  /** The next event, or null if there is none for now. Call again later to follow. */
  public @Nullable JournalEvent next() throws IOException {
    while (index == transaction.entries().size()) {
      if (!readRecord()) {
        return null;
      }
    }
    JournalEvent event =
        new JournalEvent(
            new Cursor(seq, index, history), transaction.time(), transaction.entries().get(index));
    index++;
    return event;
  }

  private boolean readRecord() throws IOException {
    JournalRecord record = reader.next();
    if (record == null) {
      return false;
    }
    transaction = Records.decode(record);
    seq = record.seq();
    history = Integer.toHexString(Long.hashCode(reader.historyId()));
    index = 0;
    return true;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
