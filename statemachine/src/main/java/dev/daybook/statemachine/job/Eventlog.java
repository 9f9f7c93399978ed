package dev.daybook.statemachine.job;

import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.codec.JobEventCodec;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A job's own events, packed: a time difference, a type code and a body each. It is immutable, and
 * a chain of short chunks, so that appending costs the same however long it is. The bodies of
 * {@code submit} and {@code alloc} are left out, because the job holds them.
 */
final class Eventlog {
  private static final int CHUNK_BYTES = 256;

  private record Step(Eventlog from, long elapsed, @Nullable JobEvent body, Eventlog to) {}

  /**
   * The latest of each type, so that jobs which go through their events together share one log. It
   * is only a cache: threads that race for it lose some sharing, and nothing else.
   */
  private static final @Nullable Step[] LAST_STEPS = new Step[JobEventType.values().length];

  private final @Nullable Eventlog earlier;
  private final byte[] chunk;
  private final int bytes;

  private Eventlog(@Nullable Eventlog earlier, byte[] chunk) {
    this.earlier = earlier;
    this.chunk = chunk;
    this.bytes = chunk.length + (earlier == null ? 0 : earlier.bytes);
  }

  int bytes() {
    return bytes;
  }

  static final Eventlog EMPTY = of(new byte[0]);

  static Eventlog of(byte[] packed) {
    return new Eventlog(null, packed);
  }

  @SuppressWarnings({"ReferenceEquality", "EnumOrdinal"}) // It only saves time and memory.
  Eventlog append(Timestamp previous, Timestamp time, JobEvent event) {
    long elapsed = time.micros() - previous.micros();
    JobEventType type = event.type();
    Step last = LAST_STEPS[type.ordinal()];
    JobEvent body = type == JobEventType.ALLOC ? null : event;
    if (last == null
        || last.from != this
        || last.elapsed != elapsed
        || !Objects.equals(last.body, body)) {
      last = new Step(this, elapsed, body, extend(previous, time, event));
      LAST_STEPS[type.ordinal()] = last;
    }
    return last.to;
  }

  private Eventlog extend(Timestamp previous, Timestamp time, JobEvent event) {
    Encoder entry = new Encoder(24);
    pack(entry, previous, time, event);
    return chunk.length >= CHUNK_BYTES
        ? new Eventlog(this, entry.toByteArray())
        : new Eventlog(earlier, entry.after(chunk));
  }

  /** Packs in the restarts that were kept apart, and the event that follows them. */
  Eventlog append(Timestamp previous, RestartEvents restarts, Timestamp time, JobEvent event) {
    Encoder out = new Encoder(CHUNK_BYTES);
    pack(out, pack(out, previous, restarts), time, event);
    return new Eventlog(this, out.toByteArray());
  }

  /** Drops the restarts that it ends with, which follow an event at some time. */
  Eventlog without(RestartEvents restarts, Timestamp previous) {
    Encoder end = new Encoder(32);
    pack(end, previous, restarts);
    byte[] packed = packed();
    return of(Arrays.copyOf(packed, Math.max(0, packed.length - end.size())));
  }

  /** Returns the time of the last. */
  private static Timestamp pack(Encoder out, Timestamp previous, RestartEvents restarts) {
    Timestamp[] last = {previous};
    restarts.forEach(
        (time, event) -> {
          pack(out, last[0], time, event);
          last[0] = time;
        });
    return last[0];
  }

  private static void pack(Encoder out, Timestamp previous, Timestamp time, JobEvent event) {
    JobEventType type = event.type();
    out.signed(time.micros() - previous.micros()).unsigned(type.code());
    if (type != JobEventType.ALLOC) {
      JobEventCodec.write(out, event);
    }
  }

  byte[] packed() {
    if (earlier == null) {
      return chunk;
    }
    Deque<byte[]> chunks = new ArrayDeque<>();
    for (Eventlog log = this; log != null; log = log.earlier) {
      chunks.addFirst(log.chunk);
    }
    Encoder out = new Encoder(chunks.size() * CHUNK_BYTES);
    chunks.forEach(out::raw);
    return out.toByteArray();
  }

  /** Visits the events that follow {@code submit}. */
  void forEach(
      Timestamp submitted,
      JobEvent.@Nullable Alloc alloc,
      BiConsumer<Timestamp, JobEvent> visitor) {
    Decoder in = new Decoder(packed());
    Timestamp time = submitted;
    while (in.hasMore()) {
      long elapsed = in.signed();
      time = elapsed == 0 ? time : new Timestamp(time.micros() + elapsed);
      JobEventType type = JobEventCodec.typeOf(in.unsignedInt());
      JobEvent event = type == JobEventType.ALLOC ? alloc : JobEventCodec.read(in, type);
      if (event == null) {
        throw new FormatException("an eventlog has alloc, but its job has no resources");
      }
      visitor.accept(time, event);
    }
  }
}
