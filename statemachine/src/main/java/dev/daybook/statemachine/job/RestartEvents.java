package dev.daybook.statemachine.job;

import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.event.JobEventType;
import dev.daybook.statemachine.format.Timestamp;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The end of a queued job's eventlog, while that is only {@code flux-restart} and {@code priority}
 * by turns. The times are shared with other jobs, and a priority is kept only when it changes, so a
 * restart costs a job nothing, or a few bytes. It is immutable.
 */
final class RestartEvents {
  static final RestartEvents NONE = new RestartEvents(Instants.NONE, Job.NO_PRIORITY, new byte[0]);

  private final Instants times;
  private final long priority;

  /** For each earlier priority, how many events there were when it changed, and its value. */
  private final byte[] changes;

  /**
   * A cache of the last extension, as in {@link Instants}. Neighbours in the queue mostly get the
   * same events.
   */
  private @Nullable RestartEvents extended;

  private RestartEvents(Instants times, long priority, byte[] changes) {
    this.times = times;
    this.priority = priority;
    this.changes = changes;
  }

  boolean isEmpty() {
    return times.size == 0;
  }

  /** Whether an event that is logged in some state belongs here. */
  boolean takes(JobState state, JobEventType type) {
    return awaitsPriority()
        ? type == JobEventType.PRIORITY
        : type == JobEventType.FLUX_RESTART && state == JobState.SCHED;
  }

  /** Whether the last event is {@code flux-restart}. */
  boolean awaitsPriority() {
    return times.size % 2 == 1;
  }

  RestartEvents append(Timestamp time, JobEvent event) {
    long next = awaitsPriority() ? ((JobEvent.Priority) event).priority() : priority;
    RestartEvents result = extended;
    if (result == null || result.priority != next || !result.times.last.equals(time)) {
      result = new RestartEvents(times.then(time), next, changesBefore(next));
      extended = result;
    }
    return result;
  }

  private byte[] changesBefore(long next) {
    return next == priority || times.size == 1
        ? changes
        : new Encoder(32).raw(changes).unsigned(times.size).unsigned(priority).toByteArray();
  }

  void forEach(BiConsumer<Timestamp, JobEvent> visitor) {
    Timestamp[] all = times.toArray();
    int at = 0;
    for (Decoder in = new Decoder(changes); at < all.length; ) {
      boolean changed = in.hasMore();
      int end = changed ? Math.min(in.unsignedInt(), all.length) : all.length;
      JobEvent assigned = new JobEvent.Priority(changed ? in.unsigned() : priority);
      for (; at < end; at++) {
        visitor.accept(all[at], at % 2 == 0 ? JobEvent.Plain.FLUX_RESTART : assigned);
      }
    }
  }

  void write(Encoder out, InstantsCodec instants) {
    instants.write(out, times);
    out.signed(priority).block(changes);
  }

  /** Reads another job's, and gives this one if they are the same. */
  @SuppressWarnings("ReferenceEquality") // It only saves memory.
  RestartEvents readNext(Decoder in, InstantsCodec instants) {
    RestartEvents next = new RestartEvents(instants.read(in), in.signed(), in.block());
    return next.times == times && next.priority == priority && Arrays.equals(next.changes, changes)
        ? this
        : next;
  }
}
