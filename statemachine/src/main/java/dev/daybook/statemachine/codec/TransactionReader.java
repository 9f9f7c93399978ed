package dev.daybook.statemachine.codec;

import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads a journal record's payload. It needs no state: batches expand to one entry a job. */
public final class TransactionReader {
  private TransactionReader() {}

  public static Transaction read(ByteBuffer payload) {
    Decoder in = new Decoder(payload);
    long version = in.unsigned();
    if (version != TransactionWriter.VERSION) {
      throw new FormatException(
          "event format " + version + " is not known to this Daybook; use a newer one");
    }
    Timestamp time = in.time();
    List<Entry> entries = new ArrayList<>();
    long id = 0;
    JobEvent event = null;
    while (in.hasMore()) {
      int code = in.unsignedInt();
      if (code >= JobEventCodec.CODE_LIMIT) {
        entries.add(
            new Entry.OfCluster(ClusterEventCodec.read(in, ClusterEventCodec.typeOf(code))));
        continue;
      }
      id += in.signed();
      if (code != TransactionWriter.DITTO || event == null) {
        event = JobEventCodec.read(in, JobEventCodec.typeOf(code));
      }
      entries.add(new Entry.OfJob(new JobId(id), event));
    }
    return new Transaction(time, entries);
  }

  static FormatException unknownType(int code) {
    return new FormatException(
        "event type " + code + " is not known to this Daybook; use a newer one");
  }
}
