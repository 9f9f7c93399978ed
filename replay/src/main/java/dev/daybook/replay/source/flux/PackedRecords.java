package dev.daybook.replay.source.flux;

import dev.daybook.statemachine.codec.TransactionReader;
import dev.daybook.statemachine.codec.TransactionWriter;
import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.Timestamp;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Iterator;
import java.util.stream.LongStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Records in the journal's own encoding, compressed in memory. They are all added before any is
 * read.
 */
final class PackedRecords implements Iterable<Transaction> {
  private final TransactionWriter open = new TransactionWriter();
  private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
  private final DataOutputStream out =
      new DataOutputStream(
          new BufferedOutputStream(
              new DeflaterOutputStream(packed, new Deflater(Deflater.BEST_SPEED))));
  private byte[] sealed = {};
  private Timestamp end = Timestamp.EPOCH;
  private long size;

  /** Entries of one instant share a record. */
  void add(Timestamp time, Entry entry) {
    if (size == 0 || !time.equals(end)) {
      endRecord();
      end = time;
      size++;
    }
    if (entry instanceof Entry.OfJob ofJob) {
      open.add(time, ofJob.id(), ofJob.event());
    } else {
      open.add(time, ((Entry.OfCluster) entry).event());
    }
  }

  private void endRecord() {
    try {
      if (open.size() > 0) {
        ByteBuffer payload = open.finish(Duration.ZERO);
        out.writeInt(payload.remaining());
        out.write(payload.array(), payload.arrayOffset(), payload.remaining());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  PackedRecords seal() {
    endRecord();
    try {
      out.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    sealed = packed.toByteArray();
    return this;
  }

  long size() {
    return size;
  }

  Timestamp end() {
    return end;
  }

  @Override
  public Iterator<Transaction> iterator() {
    DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(sealed))));
    TransactionReader reader = new TransactionReader();
    return LongStream.range(0, size).mapToObj(unused -> reader.next(next(in))).iterator();
  }

  private static ByteBuffer next(DataInputStream in) {
    try {
      return ByteBuffer.wrap(in.readNBytes(in.readInt()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
