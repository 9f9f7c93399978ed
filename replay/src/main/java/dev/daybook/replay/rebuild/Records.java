package dev.daybook.replay.rebuild;

import dev.daybook.journal.JournalReader;
import dev.daybook.journal.JournalRecord;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.codec.TransactionReader;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.FormatException;
import java.io.IOException;
import java.nio.file.Files;

/** Decodes journal records, naming the record when that fails. */
public final class Records {
  private Records() {}

  /** Whether there is a journal that this user may not read. */
  public static boolean isClosed(StateDirectory dir) {
    return Files.isDirectory(dir.journal()) && !Files.isReadable(dir.journal());
  }

  /** Refuses a mistyped path, which would otherwise read as an empty history. */
  public static void requireJournal(StateDirectory dir) throws IOException {
    if (isClosed(dir)) {
      throw new IOException(
          dir.journal()
              + ": permission denied, as only the backend's owner and its group may read it; for your own jobs, use daybook usage, daybook why, or daybook replay jobs with no SOURCE");
    }
    if (!JournalReader.exists(dir)) {
      throw new IOException(
          "no journal in " + dir.root() + "; name the state directory of a backend");
    }
  }

  public static Transaction decode(JournalRecord record) throws IOException {
    return decode(new TransactionReader(), record);
  }

  static Transaction decode(TransactionReader reader, JournalRecord record) throws IOException {
    try {
      return reader.next(record.payload());
    } catch (FormatException e) {
      throw unusable(record, e);
    }
  }

  static IOException unusable(JournalRecord record, RuntimeException cause) {
    return new IOException("journal record " + record.seq() + ": " + cause.getMessage(), cause);
  }
}
