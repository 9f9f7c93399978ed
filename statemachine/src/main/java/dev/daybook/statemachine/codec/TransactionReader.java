package dev.daybook.statemachine.codec;

import dev.daybook.statemachine.event.Entry;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.event.Transaction;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads journal records' payloads. It needs no state: batches expand to one entry a job. An
 * instance is for one thread, and is quicker over many records, as it does not decode a jobspec
 * that repeats the one before.
 */
public final class TransactionReader {
  private byte[] recentBytes = {};
  private @Nullable Jobspec recentJobspec;

  /** Reads one record by itself. */
  public static Transaction read(ByteBuffer payload) {
    return new TransactionReader().next(payload);
  }

  public Transaction next(ByteBuffer payload) {
    Decoder in = new Decoder(payload);
    long version = in.unsigned();
    if (version != TransactionWriter.VERSION) {
      throw new FormatException(
          "event format " + version + " is not known to this Daybook; use a newer one");
    }
    Timestamp time = in.time();
    List<Entry> entries = new ArrayList<>();
    List<Timestamp> times = new ArrayList<>();
    Timestamp latest = time;
    Duration clockOffset = Duration.ZERO;
    long id = 0;
    JobEvent event = null;
    Jobspec jobspec = null;
    while (in.hasMore()) {
      int code = in.unsignedInt();
      if (code == TransactionWriter.LATER) {
        times.addAll(Collections.nCopies(entries.size() - times.size(), latest));
        latest = new Timestamp(latest.micros() + in.signed());
        continue;
      }
      if (code == TransactionWriter.CLOCK_OFFSET) {
        clockOffset = in.duration();
        continue;
      }
      if (code >= JobEventCodec.CODE_LIMIT) {
        entries.add(
            new Entry.OfCluster(ClusterEventCodec.read(in, ClusterEventCodec.typeOf(code))));
        continue;
      }
      id += in.signed();
      if (code == JobEventType.SUBMIT.code()) {
        jobspec = readJobspec(in);
        event = JobEventCodec.readSubmit(in, jobspec);
      } else if (code == TransactionWriter.SUBMIT_ALIKE && jobspec != null) {
        event = JobEventCodec.readSubmit(in, jobspec);
      } else if (code != TransactionWriter.DITTO || event == null) {
        event = JobEventCodec.read(in, JobEventCodec.typeOf(code));
      }
      entries.add(new Entry.OfJob(new JobId(id), event));
    }
    if (!times.isEmpty()) {
      times.addAll(Collections.nCopies(entries.size() - times.size(), latest));
    }
    return new Transaction(time, entries, times, clockOffset);
  }

  private Jobspec readJobspec(Decoder in) {
    if (recentJobspec == null || !in.skipIfNext(recentBytes)) {
      int start = in.position();
      recentJobspec = JobspecCodec.read(in);
      recentBytes = in.bytesSince(start);
    }
    return recentJobspec;
  }

  static FormatException unknownType(int code) {
    return new FormatException(
        "event type " + code + " is not known to this Daybook; use a newer one");
  }
}
