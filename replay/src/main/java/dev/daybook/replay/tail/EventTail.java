package dev.daybook.replay.tail;

import dev.daybook.journal.JournalException;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replay.rebuild.Records;
import dev.daybook.statemachine.event.EventTimes;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads every durable event once, in order, across segments and restarts. For one thread. */
public final class EventTail implements AutoCloseable {
  /** Nothing announces a new record to another process, so a follower looks this often. */
  public static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private final StateDirectory dir;
  private final JournalReader reader;
  private Transaction transaction = new Transaction(Timestamp.EPOCH, List.of());
  private long seq;
  private String history = "";
  private int index;

  private EventTail(StateDirectory dir, long afterSeq) throws IOException {
    this.dir = dir;
    this.reader = JournalReader.open(dir, afterSeq, JournalReader.Mode.DURABLE);
    this.seq = afterSeq;
  }

  /** Starts after a cursor or, without one, at the oldest record that is kept. */
  public static EventTail open(StateDirectory dir, @Nullable Cursor after) throws IOException {
    long lastRemoved = JournalReader.firstSeq(dir) - 1;
    if (after == null || after.isEndOf(lastRemoved)) {
      return new EventTail(dir, lastRemoved);
    }
    if (after.seq() <= lastRemoved) {
      throw overtaken(after.seq(), lastRemoved + 1);
    }
    EventTail tail = new EventTail(dir, after.seq() - 1);
    try {
      tail.skipThrough(after);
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

  /** The last record that it has begun to read, or the one that it starts after. */
  public long seq() {
    return seq;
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
            new Cursor(seq, index, history),
            transaction.timeOf(index).plus(transaction.clockOffset()),
            EventTimes.shifted(transaction.entries().get(index), transaction.clockOffset()));
    index++;
    return event;
  }

  private static IOException overtaken(long seq, long firstSeq) {
    return new IOException(
        ("events after record %s are no longer kept: the journal now begins at record %s; to"
                + " resynchronise, take journal.seq N from daybook status --json, read daybook"
                + " replay jobs --at-seq N, then tail --after N")
            .formatted(seq, firstSeq));
  }

  private @Nullable JournalRecord nextRecord() throws IOException {
    try {
      return reader.next();
    } catch (JournalException e) {
      long firstSeq = JournalReader.firstSeq(dir);
      throw seq + 1 < firstSeq ? overtaken(seq, firstSeq) : e;
    }
  }

  private boolean readRecord() throws IOException {
    JournalRecord record = nextRecord();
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
