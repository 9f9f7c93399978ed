package dev.daybook.statemachine.event;

import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;
import java.util.List;

/** The events that are not a job's: those of nodes, of queues and of the backend itself. */
public sealed interface ClusterEvent extends Event {

  ClusterEventType type();

  @Override
  default String eventName() {
    return type().eventName();
  }

  /**
   * The backend has started.
   *
   * @param downSince when the one before was last known to be alive
   * @param clockOffset as in {@link ClockStep}
   */
  record Restart(Timestamp downSince, Duration clockOffset) implements ClusterEvent {

    public Restart(Timestamp downSince) {
      this(downSince, Duration.ZERO);
    }

    @Override
    public ClusterEventType type() {
      return ClusterEventType.RESTART;
    }
  }

  record Shutdown() implements ClusterEvent {
    @Override
    public ClusterEventType type() {
      return ClusterEventType.SHUTDOWN;
    }
  }

  /** The configuration that later decisions rest on. The anonymous queue's name is empty. */
  record Configure(List<String> queues, Duration usageHalfLife, String json)
      implements ClusterEvent {
    @Override
    public ClusterEventType type() {
      return ClusterEventType.CONFIGURE;
    }
  }

  /** From here on, the wall clock reads the journal's time plus this offset. */
  record ClockStep(Duration offset) implements ClusterEvent {
    @Override
    public ClusterEventType type() {
      return ClusterEventType.CLOCK_STEP;
    }
  }

  record ResourceDefine(Inventory inventory) implements ClusterEvent {
    @Override
    public ClusterEventType type() {
      return ClusterEventType.RESOURCE_DEFINE;
    }
  }

  /**
   * Up, down, drain, undrain, shrink or grow. The nodelist names the same nodes as the ranks, for
   * readers that do not follow the inventory.
   *
   * @param overwrite for a drain of drained nodes: 1 replaces the reason, 2 the time as well
   */
  record NodeChange(
      ClusterEventType type,
      IdSet ranks,
      String nodelist,
      String reason,
      int overwrite,
      long userid)
      implements ClusterEvent {
    /** The user of a change that Flux reported. It does not say who asked for one. */
    public static final long BY_FLUX = 0xFFFF_FFFFL;

    public boolean isByFlux() {
      return userid == BY_FLUX;
    }
  }

  /** Some nodes have gained, or lost, one property. */
  record PropertyChange(ClusterEventType type, String property, IdSet ranks, String nodelist)
      implements ClusterEvent {}

  /** When the Flux instance itself ends, by the wall clock. */
  record ResourceUpdate(Timestamp expiration) implements ClusterEvent {
    @Override
    public ClusterEventType type() {
      return ClusterEventType.RESOURCE_UPDATE;
    }
  }

  /** Start, stop, enable or disable, of one queue. */
  record QueueChange(ClusterEventType type, String queue, String reason, long userid)
      implements ClusterEvent {}

  /**
   * A maintenance window, in the journal's time.
   *
   * @param users those whose jobs may run in it
   */
  record Reservation(
      String name,
      String nodelist,
      Timestamp start,
      Timestamp end,
      List<Long> users,
      String reason,
      long userid)
      implements ClusterEvent {
    @Override
    public ClusterEventType type() {
      return ClusterEventType.RESERVATION_ADD;
    }
  }

  record ReservationDelete(String name, String reason, long userid) implements ClusterEvent {
    @Override
    public ClusterEventType type() {
      return ClusterEventType.RESERVATION_DELETE;
    }
  }

  /** What a job has just freed is held until the site's script has run on its nodes. */
  record HousekeepingStart(JobId job, long userid, ResourceSet resources, boolean exclusive)
      implements ClusterEvent {
    @Override
    public ClusterEventType type() {
      return ClusterEventType.HOUSEKEEPING_START;
    }
  }

  /**
   * The script has finished on some of those nodes, or some have been released to other jobs.
   *
   * @param problem how the script failed there; empty if it did not
   */
  record HousekeepingChange(
      ClusterEventType type, JobId job, IdSet ranks, String nodelist, String problem)
      implements ClusterEvent {}
}
