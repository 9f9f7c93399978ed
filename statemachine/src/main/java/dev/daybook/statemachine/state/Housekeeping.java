package dev.daybook.statemachine.state;

import dev.daybook.statemachine.codec.ClusterEventCodec;
import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.codec.ResourceCodec;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Occupancy;

/**
 * Resources that a job has freed, and that no other may have until the site's script has run on
 * them. It may outlast the job's place in memory. Ranks are those of the job's R.
 *
 * @param running the ranks on which the script has not finished
 * @param held the ranks that have not been released, which include those
 * @param firstFinished when the script first finished on a rank, or {@link Timestamp#NEVER}
 */
public record Housekeeping(
    ClusterEvent.HousekeepingStart start,
    Timestamp started,
    IdSet running,
    IdSet held,
    Timestamp firstFinished) {

  static Housekeeping begun(ClusterEvent.HousekeepingStart start, Timestamp at) {
    IdSet ranks = start.resources().ranks();
    return new Housekeeping(start, at, ranks, ranks, Timestamp.NEVER);
  }

  Housekeeping after(ClusterEvent.HousekeepingChange change, Timestamp at) {
    IdSet stillRunning = running.minus(change.ranks());
    return change.type() == ClusterEventType.HOUSEKEEPING_FINISH
        ? new Housekeeping(start, started, stillRunning, held, Timestamp.min(firstFinished, at))
        : new Housekeeping(start, started, stillRunning, held.minus(change.ranks()), firstFinished);
  }

  public JobId job() {
    return start.job();
  }

  public ClusterEvent.HousekeepingChange change(
      ClusterEventType type, IdSet ranks, String problem) {
    return new ClusterEvent.HousekeepingChange(
        type, job(), ranks, start.resources().on(ranks).nodelist(), problem);
  }

  /** The resources that it has not yet released. */
  public Occupancy occupancy() {
    return new Occupancy(start.resources().on(held).shares(), start.exclusive());
  }

  void write(Encoder out) {
    ClusterEventCodec.write(out, start).time(started);
    ResourceCodec.writeIds(ResourceCodec.writeIds(out, running), held).time(firstFinished);
  }

  static Housekeeping read(Decoder in) {
    return new Housekeeping(
        (ClusterEvent.HousekeepingStart)
            ClusterEventCodec.read(in, ClusterEventType.HOUSEKEEPING_START),
        in.time(),
        ResourceCodec.readIds(in),
        ResourceCodec.readIds(in),
        in.time());
  }
}
