package dev.daybook.scheduler.fake;

import dev.daybook.scheduler.port.Log;
import dev.daybook.statemachine.codec.TransactionReader;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.SecretsRef;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.state.State;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A log in memory, in which a record is durable only once it has been synced. */
public final class FakeLog implements Log {
  private final List<byte[]> records = new ArrayList<>();
  private long blobs;
  private long committed;
  private Room room = Room.PLENTY;

  @Override
  public Room room() {
    return room;
  }

  public void setRoom(Room newRoom) {
    room = newRoom;
  }

  @Override
  public long append(ByteBuffer payload) {
    if (room == Room.NONE) {
      throw new UncheckedIOException(new IOException("No space left on device"));
    }
    byte[] copy = new byte[payload.remaining()];
    payload.duplicate().get(copy);
    records.add(copy);
    return records.size();
  }

  @Override
  public SecretsRef store(byte[] secrets) throws IOException {
    if (room != Room.PLENTY) {
      throw new IOException("No space left on device");
    }
    return new SecretsRef(++blobs, Arrays.hashCode(secrets));
  }

  /** Makes the records up to one durable, and returns how far the log now is. */
  public long syncTo(long seq) {
    committed = Math.max(committed, seq);
    return committed;
  }

  /** Cuts the power: of the unsynced records, only the first few survive. A start syncs those. */
  public void crash(long unsyncedSurvivors) {
    records
        .subList((int) Math.min(records.size(), committed + unsyncedSurvivors), records.size())
        .clear();
    committed = records.size();
  }

  public long lastSeq() {
    return records.size();
  }

  public long committed() {
    return committed;
  }

  public ByteBuffer payload(long seq) {
    return ByteBuffer.wrap(records.get((int) seq - 1));
  }

  public Transaction transaction(long seq) {
    return TransactionReader.read(payload(seq));
  }

  /** Applies the records after one, up to another. */
  public State replay(State state, long afterSeq, long lastSeq) {
    LongStream.rangeClosed(afterSeq + 1, lastSeq).forEach(seq -> state.apply(transaction(seq)));
    return state;
  }

  public Stream<Entry> entries() {
    return LongStream.rangeClosed(1, lastSeq())
        .boxed()
        .flatMap(seq -> transaction(seq).entries().stream());
  }
}
