package dev.daybook.backend.repair;

import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalReader;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Writes records that were made elsewhere, such as a simulation's, as a journal of their own. */
public final class NewJournal implements Consumer<ByteBuffer>, AutoCloseable {
  private final AtomicReference<IOException> failure = new AtomicReference<>();
  private final Journal journal;

  public NewJournal(StateDirectory dir) throws IOException {
    if (JournalReader.exists(dir)) {
      throw new IOException(dir.root() + " already has a journal; name a new directory");
    }
    journal =
        Journal.open(
            dir,
            new Journal.Listener() {
              @Override
              public void committed(long seq) {}

              @Override
              public void failed(IOException cause) {
                failure.set(cause);
              }
            });
  }

  @Override
  public void accept(ByteBuffer payload) {
    if (journal.room() != Journal.Room.PLENTY) {
      throw new UncheckedIOException(
          new IOException(
              "cannot write the journal: " + journal.shortage().orElse("a sync failed")));
    }
    journal.append(payload);
  }

  /** Returns once every record is durable. */
  @Override
  public void close() throws IOException {
    journal.close();
    if (failure.get() != null) {
      throw failure.get();
    }
  }
}
