package dev.daybook.statemachine.codec;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.util.Arrays;

/** The body of each cluster event: what follows its type code. */
public final class ClusterEventCodec {
  private ClusterEventCodec() {}

  static ClusterEventType typeOf(int code) {
    return Arrays.stream(ClusterEventType.values())
        .filter(type -> type.code() == code)
        .findFirst()
        .orElseThrow(() -> TransactionReader.unknownType(code));
  }

  public static Encoder write(Encoder out, ClusterEvent event) {
    return switch (event.type()) {
      case RESTART -> writeRestart(out, (ClusterEvent.Restart) event);
      case SHUTDOWN -> out;
      case HOUSEKEEPING_START -> {
        var start = (ClusterEvent.HousekeepingStart) event;
        out.unsigned(start.job().value()).unsigned(start.userid());
        yield ResourceCodec.writeResources(out, start.resources())
            .unsigned(start.exclusive() ? 1 : 0);
      }
      case HOUSEKEEPING_FINISH, HOUSEKEEPING_RELEASE -> {
        var change = (ClusterEvent.HousekeepingChange) event;
        yield ResourceCodec.writeIds(out.unsigned(change.job().value()), change.ranks())
            .text(change.nodelist())
            .text(change.problem());
      }
      case RESOURCE_UPDATE -> out.time(((ClusterEvent.ResourceUpdate) event).expiration());
      case PROPERTY_ADD, PROPERTY_REMOVE -> {
        var change = (ClusterEvent.PropertyChange) event;
        yield ResourceCodec.writeIds(out.text(change.property()), change.ranks())
            .text(change.nodelist());
      }
      case RESERVATION_ADD -> {
        var window = (ClusterEvent.Reservation) event;
        yield out.text(window.name())
            .text(window.nodelist())
            .time(window.start())
            .time(window.end())
            .list(window.users(), Encoder::unsigned)
            .text(window.reason())
            .unsigned(window.userid());
      }
      case RESERVATION_DELETE -> {
        var delete = (ClusterEvent.ReservationDelete) event;
        yield out.text(delete.name()).text(delete.reason()).unsigned(delete.userid());
      }
      case CONFIGURE -> {
        var configure = (ClusterEvent.Configure) event;
        yield out.list(configure.queues(), Encoder::text)
            .duration(configure.usageHalfLife())
            .text(configure.json());
      }
      case CLOCK_STEP -> out.duration(((ClusterEvent.ClockStep) event).offset());
      case RESOURCE_DEFINE ->
          ResourceCodec.writeInventory(out, ((ClusterEvent.ResourceDefine) event).inventory());
      case UP, DOWN, DRAIN, UNDRAIN, SHRINK, GROW -> {
        var change = (ClusterEvent.NodeChange) event;
        yield ResourceCodec.writeIds(out, change.ranks())
            .text(change.nodelist())
            .text(change.reason())
            .unsigned(change.overwrite())
            .unsigned(change.userid());
      }
      case QUEUE_START, QUEUE_STOP, QUEUE_ENABLE, QUEUE_DISABLE -> {
        var change = (ClusterEvent.QueueChange) event;
        yield out.text(change.queue()).text(change.reason()).unsigned(change.userid());
      }
    };
  }

  public static ClusterEvent read(Decoder in, ClusterEventType type) {
    return switch (type) {
      case RESTART -> readRestart(in);
      case SHUTDOWN -> new ClusterEvent.Shutdown();
      case HOUSEKEEPING_START ->
          new ClusterEvent.HousekeepingStart(
              new JobId(in.unsigned()),
              in.unsigned(),
              ResourceCodec.readResources(in),
              in.unsigned() != 0);
      case HOUSEKEEPING_FINISH, HOUSEKEEPING_RELEASE ->
          new ClusterEvent.HousekeepingChange(
              type, new JobId(in.unsigned()), ResourceCodec.readIds(in), in.text(), in.text());
      case RESOURCE_UPDATE -> new ClusterEvent.ResourceUpdate(in.time());
      case PROPERTY_ADD, PROPERTY_REMOVE ->
          new ClusterEvent.PropertyChange(type, in.text(), ResourceCodec.readIds(in), in.text());
      case CONFIGURE ->
          new ClusterEvent.Configure(in.list(Decoder::text), in.duration(), in.text());
      case RESERVATION_ADD ->
          new ClusterEvent.Reservation(
              in.text(),
              in.text(),
              in.time(),
              in.time(),
              in.list(Decoder::unsigned),
              in.text(),
              in.unsigned());
      case RESERVATION_DELETE ->
          new ClusterEvent.ReservationDelete(in.text(), in.text(), in.unsigned());
      case CLOCK_STEP -> new ClusterEvent.ClockStep(in.duration());
      case RESOURCE_DEFINE -> new ClusterEvent.ResourceDefine(ResourceCodec.readInventory(in));
      case UP, DOWN, DRAIN, UNDRAIN, SHRINK, GROW ->
          new ClusterEvent.NodeChange(
              type,
              ResourceCodec.readIds(in),
              in.text(),
              in.text(),
              in.unsignedInt(),
              in.unsigned());
      case QUEUE_START, QUEUE_STOP, QUEUE_ENABLE, QUEUE_DISABLE ->
          new ClusterEvent.QueueChange(type, in.text(), in.text(), in.unsigned());
    };
  }

  /** A time that no restart can have announces the longer form. */
  private static Encoder writeRestart(Encoder out, ClusterEvent.Restart restart) {
    return restart.clockOffset().isZero()
        ? out.time(restart.downSince())
        : out.time(Timestamp.NEVER).time(restart.downSince()).duration(restart.clockOffset());
  }

  private static ClusterEvent readRestart(Decoder in) {
    Timestamp first = in.time();
    return first.equals(Timestamp.NEVER)
        ? new ClusterEvent.Restart(in.time(), in.duration())
        : new ClusterEvent.Restart(first);
  }
}
