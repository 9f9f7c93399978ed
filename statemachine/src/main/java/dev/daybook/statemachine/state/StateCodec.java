package dev.daybook.statemachine.state;

import dev.daybook.statemachine.codec.ClusterEventCodec;
import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.codec.ResourceCodec;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.ClockOffsets;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.IllegalEventException;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobCodec;
import dev.daybook.statemachine.job.JobTable;
import dev.daybook.statemachine.resource.NodeStatus;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The whole state as a series of chunks: first all that is not a job, then the jobs. Equal states
 * give equal bytes, which is what makes the digest mean something.
 */
public final class StateCodec {
  private static final int VERSION = 1;

  private static final int CHUNK_BYTES = 1 << 20;

  private StateCodec() {}

  /** Takes chunks, each valid only during the call. */
  public interface Sink<E extends Exception> {
    void accept(ByteBuffer chunk) throws E;
  }

  /** Any thread may call it. */
  public static <E extends Exception> void write(StateCut cut, Sink<E> sink) throws E {
    write(cut, cut.clock().newestFirst().filter(step -> step.earlier() != null).toList(), sink);
  }

  private static <E extends Exception> void write(
      StateCut cut, List<ClockOffsets> steps, Sink<E> sink) throws E {
    Encoder out = new Encoder(4096);
    sink.accept(writeOptionalParts(writeHead(out, cut), cut, steps).view());
    for (Iterator<Job> jobs = cut.jobs().iterator(); jobs.hasNext(); ) {
      out.truncate(0);
      JobCodec codec = new JobCodec();
      while (jobs.hasNext() && out.size() < CHUNK_BYTES) {
        codec.write(out, jobs.next());
      }
      sink.accept(out.view());
    }
  }

  /**
   * SHA-256 of the chunks, in hex. It leaves out the clock's past steps, which older snapshots
   * lack.
   */
  public static String digest(StateCut cut) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      write(cut, List.of(), digest::update);
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java has SHA-256", e);
    }
  }

  /** A state of its own that is equal to a cut. */
  public static State copy(StateCut cut) {
    State copy = new State(cut);
    cut.jobs().forEach(copy::restore);
    return copy;
  }

  /** The state that a first chunk begins. It has no jobs until {@link #readJobs} adds them. */
  public static State readHead(ByteBuffer chunk) {
    Decoder in = new Decoder(chunk);
    long version = in.unsigned();
    if (version != VERSION) {
      throw new FormatException("state format " + version + " is not known to this Daybook");
    }
    Inventory inventory = ResourceCodec.readInventory(in);
    Map<String, NodeStatus> nodes =
        readMap(in, from -> new NodeStatus(readMark(from), readMark(from), readMark(from), false));
    Map<String, QueueStatus> queues =
        readMap(
            in,
            from ->
                new QueueStatus(
                    readChange(from, ClusterEventType.QUEUE_STOP),
                    readChange(from, ClusterEventType.QUEUE_DISABLE)));
    Map<String, ClusterEvent.Reservation> reservations =
        readMap(
            in,
            from ->
                (ClusterEvent.Reservation)
                    ClusterEventCodec.read(from, ClusterEventType.RESERVATION_ADD));
    Map<Usage.Payer, Usage.Amount> usage = readUsage(in);
    var configuration =
        (ClusterEvent.Configure) ClusterEventCodec.read(in, ClusterEventType.CONFIGURE);
    Timestamp origin = in.time();
    Timestamp time = in.time();
    Duration clockOffset = in.duration();
    JobId lastId = new JobId(in.unsigned());
    long purged = in.unsigned();
    Timestamp expiration = in.hasMore() ? readFromFlux(in, nodes) : Timestamp.NEVER;
    List<Housekeeping> housekeeping = in.hasMore() ? in.list(Housekeeping::read) : List.of();
    ClockOffsets clock =
        in.hasMore() ? readClockSteps(in) : ClockOffsets.NONE.after(Timestamp.EPOCH, clockOffset);
    return new State(
        new StateCut(
            new JobTable(),
            inventory,
            nodes,
            queues,
            reservations,
            usage,
            configuration,
            origin,
            time,
            clock,
            lastId,
            purged,
            expiration,
            housekeeping));
  }

  private static ClockOffsets readClockSteps(Decoder in) {
    ClockOffsets clock = ClockOffsets.NONE;
    for (int left = in.count(); left > 0; left--) {
      clock = clock.after(in.time(), in.duration());
    }
    return clock;
  }

  /** Marks the nodes that Flux has drained, and returns the instance's expiration. */
  private static Timestamp readFromFlux(Decoder in, Map<String, NodeStatus> nodes) {
    for (String name : in.list(Decoder::text)) {
      nodes.computeIfPresent(
          name, (unused, node) -> new NodeStatus(node.drained(), node.down(), node.shrunk(), true));
    }
    return in.time();
  }

  /** The end of the head. Trailing parts with nothing to say are left out, so digests stay. */
  private static Encoder writeOptionalParts(Encoder out, StateCut cut, List<ClockOffsets> steps) {
    List<String> drained =
        cut.nodes().entrySet().stream()
            .filter(node -> node.getValue().drainedInFlux())
            .map(Map.Entry::getKey)
            .sorted()
            .toList();
    boolean hasLaterParts = !cut.housekeeping().isEmpty() || !steps.isEmpty();
    if (hasLaterParts || !drained.isEmpty() || !cut.expiration().equals(Timestamp.NEVER)) {
      out.list(drained, Encoder::text).time(cut.expiration());
    }
    if (hasLaterParts) {
      out.list(cut.housekeeping(), (to, held) -> held.write(to));
    }
    List<ClockOffsets> oldestFirst = new ArrayList<>(steps);
    Collections.reverse(oldestFirst);
    return steps.isEmpty()
        ? out
        : out.list(oldestFirst, (to, step) -> to.time(step.since()).duration(step.current()));
  }

  /** Adds the jobs of each later chunk, in order. Bad bytes give a {@link FormatException}. */
  public static void readJobs(ByteBuffer chunk, State state) {
    Decoder in = new Decoder(chunk);
    JobCodec codec = new JobCodec();
    try {
      while (in.hasMore()) {
        state.restore(codec.read(in));
      }
    } catch (IllegalEventException e) {
      throw new FormatException(String.valueOf(e.getMessage()));
    }
  }

  private static Encoder writeHead(Encoder out, StateCut cut) {
    ResourceCodec.writeInventory(out.unsigned(VERSION), cut.inventory());
    writeMap(
        out,
        cut.nodes(),
        (to, node) ->
            Stream.of(node.drained(), node.down(), node.shrunk())
                .forEachOrdered(
                    mark ->
                        to.optional(
                            mark, (into, set) -> into.time(set.since()).text(set.reason()))));
    writeMap(
        out,
        cut.queues(),
        (to, queue) ->
            to.optional(queue.stopped(), ClusterEventCodec::write)
                .optional(queue.disabled(), ClusterEventCodec::write));
    writeMap(out, cut.reservations(), ClusterEventCodec::write);
    out.list(
        cut.usage().entrySet().stream().sorted(Map.Entry.comparingByKey(Usage.ORDER)).toList(),
        (to, used) ->
            to.text(used.getKey().bank())
                .unsigned(used.getKey().userid())
                .unsigned(Double.doubleToLongBits(used.getValue().coreSeconds()))
                .time(used.getValue().asOf()));
    return ClusterEventCodec.write(out, cut.configuration())
        .time(cut.origin())
        .time(cut.time())
        .duration(cut.clock().current())
        .unsigned(cut.lastId().value())
        .unsigned(cut.purged());
  }

  private static Map<Usage.Payer, Usage.Amount> readUsage(Decoder in) {
    Map<Usage.Payer, Usage.Amount> usage = new HashMap<>();
    for (int left = in.count(); left > 0; left--) {
      usage.put(
          new Usage.Payer(in.text(), in.unsigned()),
          new Usage.Amount(Double.longBitsToDouble(in.unsigned()), in.time()));
    }
    return usage;
  }

  private static NodeStatus.@Nullable Mark readMark(Decoder in) {
    return in.optional(from -> new NodeStatus.Mark(from.time(), from.text()));
  }

  private static ClusterEvent.@Nullable QueueChange readChange(Decoder in, ClusterEventType type) {
    return in.optional(from -> (ClusterEvent.QueueChange) ClusterEventCodec.read(from, type));
  }

  private static <T> void writeMap(Encoder out, Map<String, T> map, BiConsumer<Encoder, T> writer) {
    out.list(
        new TreeMap<>(map).entrySet(),
        (to, entry) -> writer.accept(to.text(entry.getKey()), entry.getValue()));
  }

  private static <T> Map<String, T> readMap(Decoder in, Function<Decoder, T> reader) {
    Map<String, T> map = new HashMap<>();
    for (int left = in.count(); left > 0; left--) {
      map.put(in.text(), reader.apply(in));
    }
    return map;
  }
}
