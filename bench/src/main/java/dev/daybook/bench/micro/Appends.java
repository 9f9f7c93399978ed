package dev.daybook.bench.micro;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Durable records a second, where each batch is synced before the next is begun. */
@SuppressWarnings("NullAway.Init") // JMH calls the setup methods.
public class Appends {
  private static final int BATCH = 64;
  private static final byte[] RECORD = new byte[150];

  static {
    new Random(1).nextBytes(RECORD);
  }

  @State(Scope.Thread)
  public static class OpenJournal {
    private Scratch scratch;
    private SyncedJournal journal;

    @Setup
    public void open() throws IOException {
      scratch = Scratch.create();
      journal = new SyncedJournal(new StateDirectory(scratch.path()));
    }

    @TearDown
    public void close() throws IOException {
      journal.close();
      scratch.close();
    }
  }

  /** The limit: zeroed before the clock starts, and used again from its start when it is full. */
  @State(Scope.Thread)
  public static class PlainFile {
    private static final int BYTES = 64 << 20;
    private static final int PAGE_BYTES = 4096;

    private final ByteBuffer batch =
        ByteBuffer.allocateDirect(BATCH * (Integer.BYTES + RECORD.length));
    private Scratch scratch;
    private FileChannel file;

    @Setup
    public void open() throws IOException {
      scratch = Scratch.create();
      file = FileChannel.open(scratch.path().resolve("plain"), CREATE_NEW, WRITE);
      while (file.position() < BYTES) {
        file.write(ByteBuffer.allocate(PAGE_BYTES));
      }
      file.force(true);
    }

    @TearDown
    public void close() throws IOException {
      file.close();
      scratch.close();
    }
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void journal(OpenJournal open) throws IOException {
    for (int i = 0; i < BATCH; i++) {
      open.journal.append(ByteBuffer.wrap(RECORD));
    }
    open.journal.sync();
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void plainFile(PlainFile plain) throws IOException {
    plain.batch.clear();
    for (int i = 0; i < BATCH; i++) {
      plain.batch.putInt(RECORD.length).put(RECORD);
    }
    if (plain.file.position() + plain.batch.flip().limit() > PlainFile.BYTES) {
      plain.file.position(0);
    }
    while (plain.batch.hasRemaining()) {
      plain.file.write(plain.batch);
    }
    plain.file.force(false);
  }
}
