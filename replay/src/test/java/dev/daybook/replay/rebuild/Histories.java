package dev.daybook.replay.rebuild;

import dev.daybook.scheduler.fake.FakeLog;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.Timestamp;
import java.util.List;
import java.util.stream.LongStream;

/** Histories of what a test has made happen. */
public final class Histories {
  private Histories() {}

  public static History of(FakeLog log) {
    return of(LongStream.rangeClosed(1, log.lastSeq()).mapToObj(log::transaction).toList());
  }

  public static History of(List<Transaction> records) {
    Timestamp end = records.isEmpty() ? Timestamp.EPOCH : records.get(records.size() - 1).time();
    return new RecordedHistory(records, records.size(), end, Origin.JOURNAL, (seq, total) -> {});
  }
}
