package dev.daybook.statemachine.codec;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Builds one journal record's payload at a time. Job ids are differences, and an event that repeats
 * the one before costs only its id, which makes a batch over many jobs compact.
 */
public final class TransactionWriter {
  static final int VERSION = 1;

  /** In place of a type code: the previous job event again, for another job. */
  static final int DITTO = 0;

  /** In place of the code of {@code submit}, which then has the jobspec of the record's last. */
  static final int SUBMIT_ALIKE = 63;

  /** In place of a type code: the entries from here on are so many microseconds later. */
  static final int LATER = 62;

  /** In place of a type code: the wall clock's offset. A record without it has none. */
  static final int CLOCK_OFFSET = 61;

  private final Encoder out = new Encoder(4096);
  private Timestamp previousTime = Timestamp.EPOCH;
  private long previousId;
  private @Nullable JobEvent previousEvent;
  private @Nullable Jobspec previousJobspec;

  public void add(Timestamp time, JobId id, JobEvent event) {
    moveTo(time);
    // No two jobs in a row are given the same resources, and comparing them is slow.
    boolean repeats = event.type() != JobEventType.ALLOC && event.equals(previousEvent);
    long idDifference = id.value() - previousId;
    if (repeats) {
      out.unsigned(DITTO).signed(idDifference);
    } else if (event instanceof JobEvent.Submit submit) {
      addSubmit(idDifference, submit);
    } else {
      JobEventCodec.write(out.unsigned(event.type().code()).signed(idDifference), event);
    }
    previousId = id.value();
    previousEvent = event;
  }

  private void addSubmit(long idDifference, JobEvent.Submit submit) {
    if (submit.jobspec().equals(previousJobspec)) {
      JobEventCodec.writeSubmit(out.unsigned(SUBMIT_ALIKE).signed(idDifference), submit);
    } else {
      JobEventCodec.write(out.unsigned(submit.type().code()).signed(idDifference), submit);
    }
    previousJobspec = submit.jobspec();
  }

  public void add(Timestamp time, ClusterEvent event) {
    moveTo(time);
    ClusterEventCodec.write(out.unsigned(event.type().code()), event);
  }

  public int size() {
    return out.size();
  }

  /** Ends the record. Its payload is valid until the next entry is added. */
  public ByteBuffer finish(Duration clockOffset) {
    if (!clockOffset.isZero()) {
      out.unsigned(CLOCK_OFFSET).duration(clockOffset);
    }
    ByteBuffer payload = out.view();
    out.truncate(0);
    previousId = 0;
    previousEvent = null;
    previousJobspec = null;
    return payload;
  }

  /** Begins a record, unless one is begun. Only one with no entries needs this call. */
  public void open(Timestamp time) {
    if (out.size() == 0) {
      out.unsigned(VERSION).time(time);
      previousTime = time;
    }
  }

  private void moveTo(Timestamp time) {
    open(time);
    if (!time.equals(previousTime)) {
      out.unsigned(LATER).signed(time.micros() - previousTime.micros());
      previousTime = time;
    }
  }
}
