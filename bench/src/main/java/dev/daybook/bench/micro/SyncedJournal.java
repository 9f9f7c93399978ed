package dev.daybook.bench.micro;

import dev.daybook.journal.Journal;
import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A journal whose writer waits for each sync. */
final class SyncedJournal implements Journal.Listener, AutoCloseable {
  private final Journal journal;
  private volatile @Nullable Thread waiter;
  private volatile @Nullable IOException failure;
  private volatile long committedSeq;

  SyncedJournal(StateDirectory dir) throws IOException {
    journal = Journal.open(dir, this);
  }

  void append(ByteBuffer payload) throws IOException {
    if (journal.room() != Journal.Room.PLENTY) {
      throw new IOException(journal.shortage().orElse("the disk is full"));
    }
    journal.append(payload);
  }

  void sync() throws IOException {
    waiter = Thread.currentThread();
    journal.flush();
    while (committedSeq < journal.lastSeq()) {
      IOException cause = failure;
      if (cause != null) {
        throw cause;
      }
      LockSupport.park();
    }
  }

  @Override
  public void committed(long seq) {
    committedSeq = seq;
    LockSupport.unpark(waiter);
  }

  @Override
  public void failed(IOException cause) {
    failure = cause;
    LockSupport.unpark(waiter);
  }

  @Override
  public void close() throws IOException {
    journal.close();
  }
}
